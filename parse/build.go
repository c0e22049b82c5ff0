package parse

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/parse/internal/grammar"
	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// builder turns one parsed explain output into a plan.
type builder struct {
	shaper
	plan    *plan.Plan
	decoder operator.Decoder
	blocks  blocks
	// formatted reports that the tree is an outline, with or without blocks.
	formatted bool
	// namesOnly reports a tree with neither ids nor arguments, as Comet prints.
	namesOnly bool

	// cache is the id of the InMemoryRelation whose plan is being built, or 0.
	cache    int
	hasCache bool
	// hasOrigins holds the answer of namesOrigins.
	hasOrigins plan.Maybe[bool]
	// reuses holds the exchange that each ReusedExchange names.
	reuses map[*plan.ReusedExchange]exchangeKey
	// references lists the subqueries that expressions outside cached plans use.
	references []reference

	// nodes holds every node by index.
	nodes, broadcastJoins []plan.Node
	// hosted holds the subqueries that formatted mode lists, by the id of their host.
	hosted map[int][]*plan.Subquery
	err    error
}

// builders lends out scratch memory, which is a fifth of all that a parse needs.
// What a huge plan grew is not kept.
var builders = sync.Pool{New: func() any { return new(builder) }}

const largestPooled = 1 << 20

// release returns the builder to the pool. A single pointer left in it would keep a whole plan alive, with its text.
func (b *builder) release() {
	clear(b.lines)
	b.shaper = shaper{lines: b.lines[:0], open: lists.Emptied(b.open)}
	b.blocks = blocks{list: lists.Emptied(b.blocks.list)}
	b.nodes, b.broadcastJoins = lists.Emptied(b.nodes), lists.Emptied(b.broadcastJoins)
	b.references = lists.Emptied(b.references)
	b.plan, b.hosted, b.err = nil, nil, nil
	b.hasCache, b.hasOrigins = false, plan.Maybe[bool]{}
	clear(b.reuses)
	b.decoder.Forget()
	builders.Put(b)
}

func (in *input) plan(e *grammar.Explain) (*plan.Plan, error) {
	if err := in.refuse(e); err != nil {
		return nil, err
	}
	physical := e.Physical
	first, end := physical.Extent()
	size := end - first.Offset
	b := builders.Get().(*builder)
	if size <= largestPooled {
		defer b.release()
	}
	b.decoder.Start(in.depth, size)
	b.input, b.plan = in, &plan.Plan{Pos: in.locate(first.Line, 1)}
	b.plan.StackedProjects = stackedProjects(e)
	if line := physical.TrimLengthCut(); line > 0 {
		b.gap(plan.GapPlanLength, b.locate(line, 1))
	}
	b.blocks.index(physical, in)
	root, err := b.shape(&physical.Body.Tree)
	if err != nil {
		return nil, err
	}
	if logical := firstLogical(root); logical != nil && physical.Heading == nil {
		return nil, logicalOnly(in.locate(logical.line, logical.TextAt+1))
	}
	b.chooseMode(e, root)
	b.plan.Root = b.node(root, false)
	b.addTrailers(physical.Trailers)
	if b.err != nil {
		return nil, b.err
	}
	in.credentials.Find(b.nodes)
	b.noteCutLine(physical)
	b.noteCutBlock()
	b.noteCutWrite()
	b.noteLostTop(physical, root)
	b.noteRemains(e, first)
	b.link()
	if e.HasSizes() { // whichever mode printed the physical plan
		attachEstimates(b.plan, e.Optimized())
	}
	return b.plan, nil
}

func tooDeep(pos plan.Position, limit int) *Error {
	return newError(TooDeep, pos, fmt.Sprintf("the plan is nested deeper than the limit of %d levels", limit))
}

// cometNote starts the reason that Comet prints after an operator it leaves to Spark.
const cometNote = " [COMET: "

// node builds an operator and all that is drawn under it.
func (b *builder) node(br *branch, logical bool) plan.Node {
	op := plan.Operator{Text: br.Text, Pos: b.locate(br.line, br.TextAt+1), Codegen: br.Codegen, Bare: b.namesOnly}
	line, details := b.describe(&op, br.Type)
	initial := b.addBranches(&op, br, logical)

	var n plan.Node
	switch {
	case logical:
		op.Kind, op.Engine = plan.KindLogical, plan.Spark
		n = &plan.Other{Operator: op}
	case details != nil && details.node.Known && b.nodes[details.node.Value].Op().Engine == br.Engine:
		n = repeat(b.nodes[details.node.Value], &op)
	default:
		n = b.decoder.Decode(br.Type, &op, line)
		b.noteFindings(n, br)
		if details != nil {
			details.node = plan.Some(len(b.nodes))
		}
	}
	if reuse, ok := n.(*plan.ReusedExchange); ok {
		b.noteReuse(reuse, details)
	}
	if adaptive, ok := n.(*plan.AdaptiveSparkPlan); ok {
		adaptive.Initial, adaptive.Final = initial, adaptive.Final || br.final
	}
	b.register(n)
	return n
}

// addBranches builds an operator's children, inner children and subqueries, and returns its initial plan.
func (b *builder) addBranches(op *plan.Operator, br *branch, logical bool) (initial plan.Node) {
	children := br.children
	switch {
	case br.Kind == plan.KindEmptyRelation && !logical:
		children, br.inner = branches{}, children // it draws the discarded logical plan as a child
	case br.initial != nil && children.count == 0:
		children.add(br.initial) // Databricks prints the initial plan alone until a stage runs
		br.initial = nil
	}
	if children.count > 0 {
		op.Children = make([]plan.Node, 0, children.count)
	}
	for child := children.first; child != nil; child = child.next {
		if !b.isStub(child) || child.next != nil {
			op.Children = append(op.Children, b.node(child, logical))
		}
	}
	if br.Kind == plan.KindInMemoryRelation {
		defer func(outer int) { b.cache = outer }(b.cache)
		b.cache, b.hasCache = op.ID, true
	}
	for child := br.inner.first; child != nil; child = child.next {
		if child.Form == operator.Subquery && !logical {
			op.Subqueries = append(op.Subqueries, b.drawnSubquery(child))
		} else {
			runs := child.Kind == plan.KindInMemoryRelation || br.Kind == plan.KindInMemoryRelation ||
				br.Kind == plan.KindCommandResult
			op.Inner = append(op.Inner, b.node(child, logical || !runs))
		}
	}
	if !logical {
		b.noteMissingInputs(op, br, children)
	}
	if br.initial != nil {
		return b.node(br.initial, logical)
	}
	return nil
}

// isStub reports a line that stands for no operator: "+- ...", or what a cut left of an outline's last line or of a name.
func (b *builder) isStub(br *branch) bool {
	if !syntax.StartsName(br.Text) && !strings.Contains(br.Text, "#") {
		return true
	}
	if b.formatted {
		return br == b.latest && !syntax.ReadOutlineEntry(br.Text).Found
	}
	return !br.Known() && br.offset+len(br.Text) == len(b.Content) &&
		br.Text == operator.FirstWord(br.Text) && !b.namesOnly
}

// describe gives op its name, id and fields, and returns the rest of what its line says.
func (b *builder) describe(op *plan.Operator, t operator.Type) (operator.Line, *details) {
	if b.namesOnly && strings.Contains(op.Text, cometNote) {
		text, reason, _ := strings.Cut(op.Text, cometNote)
		op.Text = text
		b.plan.EngineNotes = append(b.plan.EngineNotes, operator.FirstWord(text)+": "+strings.TrimSuffix(reason, "]"))
	}
	word := operator.FirstWord(op.Text)
	if !b.formatted {
		op.Name = cmp.Or(word, op.Text)
		return operator.Line{Rest: op.Text[len(word):]}, nil
	}
	entry := syntax.ReadOutlineEntry(op.Text)
	op.Name, op.ID = entry.Name, entry.ID
	line := operator.Line{Formatted: true, Rest: strings.TrimPrefix(entry.Name, word), Suffix: entry.Suffix}
	d := b.blocks.find(entry.ID, word, t, b.cache)
	if d == nil {
		op.Bare = true
		return line, nil
	}
	op.Fields, op.Codegen = d.Fields, d.Codegen
	return line, d
}

// repeat returns another occurrence of an operator that formatted mode prints
// several times. Sharing its fields keeps heavy reuse linear.
func repeat(first plan.Node, op *plan.Operator) plan.Node {
	n := plan.Copy(first)
	copied := n.Op()
	copied.Pos, copied.Text = op.Pos, op.Text
	copied.Children, copied.Inner, copied.Subqueries = op.Children, op.Inner, op.Subqueries
	return n
}

// register numbers a node.
func (b *builder) register(n plan.Node) {
	op := n.Op()
	op.Index = len(b.nodes)
	b.nodes = append(b.nodes, n)
	if op.Kind == plan.KindBroadcastHashJoin || op.Kind == plan.KindBroadcastNestedLoopJoin {
		b.broadcastJoins = append(b.broadcastJoins, n)
	}
	if op.Engine == plan.Photon {
		for _, child := range op.Children {
			b.nodes[child.Op().Index] = child // decoding a stage may have replaced it
		}
	}
}
