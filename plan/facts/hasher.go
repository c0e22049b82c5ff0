package facts

import (
	"strconv"
	"strings"

	"github.com/sparkplan/sparkplan/internal/tablename"
	"github.com/sparkplan/sparkplan/plan"
)

// A hasher is FNV-1a. Package hash/fnv would allocate for every operator.
type hasher struct {
	sum      Fingerprint
	literals bool
}

const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
)

func newHasher(literals bool) hasher { return hasher{fnvOffset, literals} }

func (h *hasher) text(s string) {
	sum := h.sum
	for i := range len(s) {
		sum = (sum ^ Fingerprint(s[i])) * fnvPrime
	}
	h.sum = sum
	h.number(uint64(len(s)))
}

func (h *hasher) number(n uint64) {
	h.sum = (h.sum ^ Fingerprint(n)) * fnvPrime
	h.sum ^= h.sum >> 32
}

func (h *hasher) flag(set bool) {
	if set {
		h.number(1)
	} else {
		h.number(2)
	}
}

func (h *hasher) literal(s string) {
	if h.literals {
		h.text(s)
	}
}

func (h *hasher) count(n int64) {
	if h.literals {
		h.number(uint64(n))
	}
}

func (h *hasher) columns(list []*plan.Column) {
	for _, c := range list {
		h.text(WithoutIDs(c.Name))
	}
}

// operator hashes the fields that every explain mode prints.
func (h *hasher) operator(n plan.Node) {
	h.text(string(n.Op().Kind))
	switch n := n.(type) {
	case *plan.Scan:
		h.scan(n)
		h.columns(n.Output.Items)
	case *plan.Exchange:
		h.text(string(n.Partitioning.Scheme))
		h.list(n.Partitioning.Keys.Items)
		h.count(int64(n.Partitioning.Count.Value))
	case *plan.Aggregate:
		h.list(n.Keys.Items)
		for _, function := range n.Functions {
			h.expr(function)
		}
	case plan.Join:
		spec := n.Spec()
		h.text(string(spec.Type))
		h.list(spec.LeftKeys)
		h.list(spec.RightKeys)
		h.expr(spec.Condition)
	case *plan.Limit:
		h.count(n.Count.Value)
		h.count(n.Offset)
	case *plan.TakeOrderedAndProject:
		h.count(n.Count.Value)
		h.list(n.Order)
	case *plan.Coalesce:
		h.count(int64(n.Count.Value))
	case *plan.Range:
		h.count(n.Start)
		h.count(n.End)
		h.count(n.Step)
	case *plan.Sample:
		h.literal(strconv.FormatFloat(n.Fraction.Value, 'g', -1, 64))
	case *plan.Write:
		h.text(h.source(n.Target()))
		h.text(string(n.Mode))
	case *plan.BroadcastExchange, *plan.Union:
	case *plan.Unknown:
		h.text(WithoutIDs(n.Name))
	default:
		if len(n.Op().Children) == 0 {
			h.columns(n.Op().Output.Items)
		} else {
			h.list(n.Op().Expressions)
		}
	}
}

func (h *hasher) scan(scan *plan.Scan) {
	h.text(scan.Format)
	if scan.Table == "" && scan.Location.CutPath != "" && len(scan.Location.Paths.Items) == 0 {
		h.text(h.source(scan.Location.CutPath))
	} else {
		h.text(h.source(scan.Source()))
	}
	for _, test := range scan.PartitionFilters.Items {
		if !DynamicPruning(test) {
			h.expr(test)
		}
	}
	if scan.AppliesDataFilters {
		h.list(scan.DataFilters.Items)
	}
	// A file scan's pushed filters are repeated by the filter above it.
	if scan.API != plan.FileAPI {
		for _, pushed := range scan.PushedFilters.Items {
			h.text(string(pushed.Op))
			h.text(pushed.Column)
			h.literal(WithoutIDs(pushed.Text))
		}
	}
}

func (h *hasher) source(name string) string {
	if h.literals {
		return tablename.WithoutAddress(name)
	}
	return StableName(name)
}

func (h *hasher) list(list []plan.Expr) {
	for _, e := range list {
		h.expr(e)
	}
	h.number(uint64(len(list)))
}

func (h *hasher) expr(e plan.Expr) { plan.Inspect(e, h.part) }

func (h *hasher) part(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Attribute:
		h.text(WithoutIDs(e.Column.Name))
	case *plan.Literal:
		h.number('?')
		h.literal(e.Text)
	case *plan.Alias:
		// A generated name repeats the expression, literals included.
		if !strings.Contains(e.Column.Name, "(") {
			h.text(e.Column.Name)
		}
	case *plan.Unary:
		h.text(string(e.Op))
	case *plan.Binary:
		h.text(string(e.Op))
	case *plan.Call:
		h.text(strings.ToLower(e.Name))
		h.text(string(e.Phase))
		h.flag(e.Distinct)
		h.number(uint64(len(e.Args)))
	case *plan.Cast:
		// The type that Spark picks for a comparison depends on ANSI mode.
		h.text("CAST")
		h.literal(e.To.String())
	case *plan.In:
		h.text("IN")
		if !h.literals {
			h.expr(e.Value)
			return false
		}
	case *plan.Extract:
		h.text(e.Field)
	case *plan.SortOrder:
		h.flag(e.Descending)
		h.flag(e.NullsFirst)
	case *plan.WindowCall:
		h.literal(e.Frame)
	case *plan.Opaque:
		h.literal(WithoutIDs(e.Text))
	default:
		h.number('*')
	}
	return true
}
