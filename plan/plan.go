package plan

import (
	"cmp"
	"slices"
	"strconv"
)

// Plan is one query's physical plan. Package parse reads one from text or JSON, and [New] makes one of a tree.
type Plan struct {
	Root Node
	Mode Mode
	// Pos is where the plan starts in the input.
	Pos Position

	// Nodes lists every operator that runs, once each and parents first: the
	// tree under Root, then its subqueries, cached plans and detached exchanges.
	// Initial plans and logical operators are left out.
	// An operator's Index is its place in this list.
	Nodes []Node
	// NodeCount is one more than the highest [Operator.Index], and so the length
	// of a side table. It also counts the operators that Nodes leaves out.
	NodeCount int

	// Subqueries lists the subqueries of the operators in Nodes, nested ones too.
	Subqueries []*Subquery
	// Detached holds exchanges that are still reused although adaptive execution
	// removed the place where they first stood.
	Detached []Node

	// Streaming reports that the plan reads a stream or keeps streaming state.
	Streaming bool
	// StackedProjects is the longest chain of projections in the analysed logical plan, or 0 if the text lacks that.
	StackedProjects int
	// EngineNotes holds what a vendor's engine printed about the work that it
	// could not take, such as Photon's explanation.
	EngineNotes []string
	// Lines is nil unless the job's source lines were recorded. Read it with Code.
	Lines Locator

	// Warnings lists what the parser kept without understanding it.
	Warnings []Warning
	// Gaps lists the text that Spark or the user cut short.
	Gaps []Gap
	// Expressions counts the operators' top-level expressions, and
	// OpaqueExpressions those among them with an [Opaque] part.
	Expressions, OpaqueExpressions int

	families families
}

// Cut reports whether the text lacks some of the plan's operators.
func (p *Plan) Cut() bool {
	return slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Cause == GapOperators || g.Cause == GapPlanLength })
}

// Lost reports whether some of the text that Spark printed was lost on the way.
func (p *Plan) Lost() bool { return slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Lost }) }

// LacksTop reports whether Root is only the highest operator that the text still has.
func (p *Plan) LacksTop() bool {
	return slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Cause == GapTop })
}

// Mode is the explain mode that printed a plan. Modes differ in what they show.
type Mode string

// The explain modes. ModeOutline is a formatted plan without its detail
// blocks: operators have names and join types, and nothing else.
const (
	ModeFormatted Mode = "formatted"
	ModeOutline   Mode = "outline"
	ModeSimple    Mode = "simple"
	ModeExtended  Mode = "extended"
	ModeCost      Mode = "cost"
)

// Position is a place in the user's input. Lines and columns count from 1, and
// columns count bytes.
type Position struct {
	Line, Column int
}

// String returns "line:column".
func (p Position) String() string { return strconv.Itoa(p.Line) + ":" + strconv.Itoa(p.Column) }

// Warning describes an operator, field or expression that the parser kept as text.
type Warning struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Gap describes text that is missing from a plan. A plan has one Gap for each
// cause, at the first line affected.
type Gap struct {
	Cause GapCause `json:"cause"`
	Line  int      `json:"line"`
	// Count is how many places the cause affects.
	Count int `json:"count"`
	// Message says what is missing and how to get it.
	Message string `json:"message"`
	// Setting names the Spark setting that lifts the limit, if there is one.
	Setting string `json:"setting,omitempty"`
	// Lost says that Spark printed the text, and it was lost on the way, as when a paste is cut off.
	Lost bool `json:"lost,omitempty"`
}

// GapCause says why text is missing.
type GapCause string

// The causes of a [Gap].
const (
	// GapFields is a list that ends in "... N more fields".
	GapFields GapCause = "fields"
	// GapMetadata is a scan's filters, location or schema ending in "...".
	GapMetadata GapCause = "metadata"
	// GapPlanLength is a plan that ends in "... N more characters".
	GapPlanLength GapCause = "plan-length"
	// GapOperators is a tree that lacks operators, as when a paste is cut off.
	GapOperators GapCause = "operators"
	// GapTop is a tree that lacks the operators above its root.
	GapTop GapCause = "top"
	// GapDetails is a formatted plan that lacks detail blocks or subqueries.
	GapDetails GapCause = "details"
)

// Subquery is a plan that runs to give an expression its value.
type Subquery struct {
	// Name is as printed, such as "scalar-subquery#7" or "dynamicpruning#5".
	Name string
	Pos  Position
	// Pruning reports that the subquery supplies dynamic partition pruning.
	Pruning bool
	// Host is the operator whose expression uses the value.
	Host Node
	// Root is the subquery's plan, or nil if the text does not show it here.
	Root Node
	// Reuses is the subquery that computes the value, if another one does.
	// Spark runs that one alone, even where it prints both.
	Reuses *Subquery
}

// Computed returns the plan that gives the subquery its value: its own, or that of the one it reuses.
func (s *Subquery) Computed() Node { return cmp.Or(s.Reuses, s).Root }

// Statistics is a size that Spark estimated or measured.
type Statistics struct {
	// Bytes is unknown where Spark printed its stand-in of 8 EiB or more.
	Bytes Maybe[float64]
	// Rows has three significant digits.
	Rows Maybe[float64]
}
