package operator

import (
	"strconv"
	"strings"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/parse/internal/expr"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// Decoder decodes the operators of one plan, children first.
type Decoder struct {
	// Scope holds the plan's columns, and logs what reading expressions found.
	Scope expr.Scope
	// CutValues lists where Spark cut a scan's metadata, and UnknownFields the
	// fields of unknown name. The decoder's owner empties both.
	CutValues     []plan.Position
	UnknownFields []plan.Field
	// Misread reports that the latest operator's arguments did not have the form of its kind.
	Misread bool

	// The operator at hand.
	op   plan.Operator
	line Line

	// sawVendor turns off the trust that every column is listed before its use.
	sawVendor bool
	// sawRuntimeMark says that this plan marks the statistics that were measured.
	sawRuntimeMark bool
	// columnBudget is how many more columns derived outputs may list.
	columnBudget int

	fieldStack []plan.Field
}

// Line is what an operator's line in the tree says beyond its type.
type Line struct {
	// Formatted reports that arguments are in the detail block, not on the line.
	Formatted bool
	// Rest follows the first word: arguments in simple mode, else the rest of
	// the name or a join's type and side.
	Rest string
	// Suffix follows the id in an outline: a query stage's statistics.
	Suffix string
}

// Joins and windows repeat their inputs' columns, which simple mode does not
// print, so a chain of them could take quadratic memory. Beyond this many
// columns, plus one for each byte of text, outputs are left incomplete.
const baseColumnBudget = 1 << 22

// Start readies a new decoder for a plan of size bytes.
func (d *Decoder) Start(maxDepth, size int) {
	d.Scope.MaxDepth, d.columnBudget = maxDepth, baseColumnBudget+size
}

// Forget makes the decoder as new, but for its memory.
func (d *Decoder) Forget() {
	d.Scope.Forget()
	d.op, d.line, d.fieldStack = plan.Operator{}, Line{}, lists.Emptied(d.fieldStack)
	d.CutValues, d.UnknownFields, d.sawVendor, d.sawRuntimeMark = nil, nil, false, false
}

// Decode completes op, which has its position, children and fields, as a node of type t.
func (d *Decoder) Decode(t Type, op *plan.Operator, line Line) plan.Node {
	d.op, d.line, d.Misread = *op, line, false
	d.op.Kind, d.op.Engine = t.Kind, t.Engine
	d.sawVendor = d.sawVendor || t.Engine != plan.Spark
	d.adoptInputs()
	n := t.decode(d)
	decoded := n.Op()
	decoded.Expressions = lists.Clone(d.Scope.Log.Expressions)
	if t.Known() {
		for i := range decoded.Fields {
			if f := &decoded.Fields[i]; f.Name != "" && !syntax.KnownField(f.Name) {
				d.UnknownFields = append(d.UnknownFields, *f)
			}
		}
	}
	return n
}

// read returns a reader for text at pos.
func (d *Decoder) read(text string, pos plan.Position) (r expr.Reader) {
	r = d.Scope.Read(text, pos)
	if d.op.Engine == plan.RAPIDS {
		r.Prefix = "gpu"
	}
	return r
}

// field returns a reader for a field's value, which is empty if the field is absent.
func (d *Decoder) field(name string) expr.Reader {
	if f := d.op.Field(name); f != nil {
		return d.read(f.Value, f.Pos)
	}
	return d.read("", d.op.Pos)
}

func (d *Decoder) has(name string) bool { return d.op.Field(name) != nil }

// arguments returns a reader for the operator's arguments, wherever the mode prints them.
func (d *Decoder) arguments() expr.Reader {
	if d.line.Formatted {
		return d.field("Arguments")
	}
	return d.rest(strings.TrimPrefix(d.line.Rest, " "))
}

// rest returns a reader for text, which must end the operator's line.
func (d *Decoder) rest(text string) expr.Reader { return d.read(text, d.restPos(text)) }

func (d *Decoder) restPos(text string) plan.Position {
	return plan.Position{Line: d.op.Pos.Line, Column: d.op.Pos.Column + len(d.op.Text) - len(text)}
}

// closed reports that the operator's expressions can only use columns that have appeared.
func (d *Decoder) closed() bool {
	for _, child := range d.op.Children {
		if !child.Op().Output.Complete {
			return false
		}
	}
	return len(d.op.Children) > 0 && !d.sawVendor
}

// needs marks the operator as bare if the text lacks what it cannot do without.
func (d *Decoder) needs(present bool) {
	d.op.Bare = d.op.Bare || !present
}

// expects notes that the arguments were misread, unless they gave what they always hold.
func (d *Decoder) expects(found bool) {
	d.Misread = d.Misread || !found && !d.op.Bare && len(d.Scope.Log.Unclosed) == 0
}

func (d *Decoder) passthrough() plan.Node {
	switch {
	case d.op.Kind == "WriteFiles":
		d.op.Output = noColumns
	case d.op.Engine == plan.Photon:
		d.finishPhotonExchange()
		fallthrough
	default:
		d.op.Output = d.input(0)
	}
	return &plan.Passthrough{Operator: d.op}
}

func (d *Decoder) other() plan.Node {
	d.op.Output = d.statedOutput()
	return &plan.Other{Operator: d.op}
}

func (d *Decoder) unknown() plan.Node {
	d.op.Output = d.statedOutput()
	return &plan.Unknown{Operator: d.op}
}

// objectOperator decodes the steps of Dataset.map and its kin, which pass JVM objects.
func (d *Decoder) objectOperator() plan.Node {
	r := d.arguments()
	if d.op.Kind == "SerializeFromObject" {
		d.op.Output = columnsOf(r.List(expr.Named))
		return &plan.Other{Operator: d.op}
	}
	if _, object, ok := strings.Cut(r.Rest(), ", obj#"); ok && !strings.HasPrefix(string(d.op.Kind), "AppendColumns") {
		last := d.read(r.Rest()[len(r.Rest())-len(object)-len("obj#"):], d.op.Pos)
		if c := last.Column(); c != nil {
			d.op.Output = plan.List[*plan.Column]{Items: []*plan.Column{c}, Complete: true}
		}
	}
	return &plan.Other{Operator: d.op}
}

// integer parses a count. Golden files print "X" in its place.
func integer[T int | int64](text string) plan.Maybe[T] {
	if text == "" || !syntax.IsDigit(text[0]) && text[0] != '-' {
		return plan.Maybe[T]{}
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return plan.Maybe[T]{Value: T(n), Known: err == nil}
}

// between returns what stands between the first open and the next end, or "".
func between(text, open, end string) string {
	_, rest, _ := strings.Cut(text, open)
	inner, _, found := strings.Cut(rest, end)
	if !found {
		return ""
	}
	return inner
}
