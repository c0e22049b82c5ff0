package plan

import "strings"

// Expr is an expression tree. Switch on its type for the parts.
type Expr interface {
	// String returns the expression as Spark printed it.
	String() string
	// Position returns where the expression starts in the input.
	Position() Position
}

// Span is the text and position that every [Expr] embeds.
type Span struct {
	Text string
	Pos  Position
}

// String implements [Expr].
func (s *Span) String() string { return s.Text }

// Position implements [Expr].
func (s *Span) Position() Position { return s.Pos }

func (s *Span) span() *Span { return s }

// Attribute refers to a column.
type Attribute struct {
	Span
	Column *Column
}

// Literal is a constant. Spark prints it without quotes or a type, so "1" may
// be a number or a string, and its Text is all that is known. A function's
// hidden arguments, such as "Some(UTC)", are literals too.
type Literal struct {
	Span
}

// Variable is a value that is bound where it is used: a lambda's variable, or
// a position in a row such as "input[0, int, true]".
type Variable struct {
	Span
}

// Alias defines a new column: "Value AS Column".
type Alias struct {
	Span
	Value  Expr
	Column *Column
}

// Op is a unary or binary operator, spelled as in Spark 3 and later.
type Op string

// The operators that code most often tests for. The others are "%", "div",
// "&", "|", "^", "~", "<<", ">>" and ">>>".
const (
	And            Op = "AND"
	Or             Op = "OR"
	Not            Op = "NOT"
	Equal          Op = "="
	EqualNullSafe  Op = "<=>"
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Greater        Op = ">"
	GreaterOrEqual Op = ">="
	Like           Op = "LIKE"
	Plus           Op = "+"
	Minus          Op = "-"
	Times          Op = "*"
	Divide         Op = "/"
)

// Comparison reports whether op is one of = <=> < <= > >=.
func (op Op) Comparison() bool {
	switch op {
	case Equal, EqualNullSafe, Less, LessOrEqual, Greater, GreaterOrEqual:
		return true
	}
	return false
}

// Mirrored returns the comparison that gives the same result with its operands swapped: > for <.
func (op Op) Mirrored() Op {
	switch op {
	case Less:
		return Greater
	case LessOrEqual:
		return GreaterOrEqual
	case Greater:
		return Less
	case GreaterOrEqual:
		return LessOrEqual
	}
	return op
}

// Unary is NOT, negation or bitwise complement.
type Unary struct {
	Span
	Op      Op
	Operand Expr
}

// Binary is an arithmetic, comparison, LIKE or boolean operation.
type Binary struct {
	Span
	Op          Op
	Left, Right Expr
}

// Call is a call of a built-in function, an aggregate function or a UDF.
type Call struct {
	Span
	// Name has no phase or vendor prefix: "sum" for "partial_sum" and "gpusum".
	// Its case is as printed, which varies; compare it with [Call.Is].
	Name string
	Args []Expr
	// Cut reports that Spark left arguments out.
	Cut bool

	// Distinct, Phase and Filter describe an aggregate function.
	Distinct bool
	Phase    Phase
	Filter   Expr

	// Python reports a Python UDF. ResultID identifies the call in the user's
	// code; it is 0 where Spark does not print it, as in 3.0.
	Python   bool
	ResultID int
}

// Is reports whether the function has one of the given names, whatever its case.
func (c *Call) Is(names ...string) bool {
	for _, name := range names {
		if len(c.Name) == len(name) && strings.EqualFold(c.Name, name) {
			return true
		}
	}
	return false
}

// Phase is the step of an aggregation that a function performs.
type Phase string

// The phases. Spark prints a one-step aggregate like a final one.
const (
	PhaseFinal   Phase = ""
	PhasePartial Phase = "partial"
	PhaseMerge   Phase = "merge"
)

// Cast converts a value to a type.
type Cast struct {
	Span
	Value Expr
	To    *DataType
	// Try reports try_cast, which gives null where cast may raise an error.
	Try bool
}

// In tests membership of a list, printed as IN or INSET. Under dynamic pruning
// the list is one [SubqueryRef]. Commas inside strings look like separators,
// so the list's length is no more than a hint.
type In struct {
	Span
	Value Expr
	List  List[Expr]
}

// Case is CASE WHEN, or an if with one branch. Else may be nil.
type Case struct {
	Span
	Branches []Branch
	Else     Expr
}

// Branch is one WHEN of a [Case].
type Branch struct {
	When, Then Expr
}

// Extract takes a struct's Field, or the element at Key of an array or map.
type Extract struct {
	Span
	Value Expr
	Field string
	Key   Expr
}

// SortOrder is a sort key with its direction.
type SortOrder struct {
	Span
	Value      Expr
	Descending bool
	NullsFirst bool
}

// WindowCall is a function over a window.
type WindowCall struct {
	Span
	Function    Expr
	PartitionBy []Expr
	// OrderBy holds [SortOrder] values.
	OrderBy []Expr
	// Frame is as printed: "specifiedwindowframe(RowFrame, -1, currentrow$())".
	Frame string
}

// SubqueryRef stands for a subquery's value.
type SubqueryRef struct {
	Span
	// Name and Pruning match those of the [Subquery].
	Name    string
	Pruning bool
}

// Opaque is text that the parser did not understand.
type Opaque struct {
	Span
	// Attributes holds an [Attribute] for each known column that the text names.
	Attributes []Expr
}
