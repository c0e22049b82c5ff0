// Package expr reads the values inside an operator: expressions, column lists,
// data types and source filters.
//
// Spark prints these with no quoting, so a literal or a name may hold any
// bracket, comma or keyword, and no lexer can split them. A [Reader] therefore
// descends through the text directly. It ends a literal at whatever the
// enclosing form expects next, knows the columns that operators below have
// defined, and tries other endings where the first leads nowhere.
package expr

import (
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// Scope holds what one plan's readers share: its columns, and the stacks on which lists grow.
type Scope struct {
	// Log collects what readers find. Its owner empties it after each operator.
	Log Log
	// MaxDepth is the nesting beyond which readers refuse a value.
	MaxDepth int

	byID columnIndex
	// byText holds a column's further spellings, and the columns with masked ids.
	byText    map[string]*plan.Column
	maskedIDs map[string]int
	// defined lists the columns in order of appearance, so that a failed reading can forget its own.
	defined []*plan.Column
	// hasOddNames reports a column whose name only a look-up can delimit, such as "a, b".
	hasOddNames bool

	// Lists grow on these stacks, and are copied out at their final length.
	exprStack   []plan.Expr
	columnStack []*plan.Column
	filterStack []*plan.SourceFilter
	fieldStack  []plan.StructField
	// trail lists where the current reading chose an ending for a literal.
	trail []int
}

// Log is what readers found besides their results.
type Log struct {
	// Expressions lists the top-level expressions, and Opaque those not wholly understood.
	Expressions, Opaque []plan.Expr
	// Subqueries lists the uses of subqueries.
	Subqueries []*plan.SubqueryRef
	// Elided lists where Spark wrote "... N more fields".
	Elided []plan.Position
	// Unclosed lists where a value ends before its list does.
	Unclosed []plan.Position
	// TooDeep is where nesting passed the limit, if it did.
	TooDeep plan.Maybe[plan.Position]
}

// Clear empties the log, keeping its memory.
func (l *Log) Clear() {
	*l = Log{Expressions: l.Expressions[:0], Subqueries: l.Subqueries[:0]}
}

// Forget makes the scope as new, but for its memory.
func (s *Scope) Forget() {
	s.Log = Log{Expressions: lists.Emptied(s.Log.Expressions), Subqueries: lists.Emptied(s.Log.Subqueries)}
	s.defined, s.columnStack = lists.Emptied(s.defined), lists.Emptied(s.columnStack)
	s.exprStack, s.filterStack = lists.Emptied(s.exprStack), lists.Emptied(s.filterStack)
	s.fieldStack = lists.Emptied(s.fieldStack)
	s.byID, s.byText, s.maskedIDs, s.hasOddNames = columnIndex{}, nil, nil, false
}

// maskedID stands for the "#X" that golden files print in place of an id.
const maskedID = -1

// suffix is what follows a column's name: "#12", "#12L" or "#12-T600ms".
type suffix struct{ id, start, end int }

// suffixAt reads a column's suffix at text[start].
func suffixAt(text string, start int) (suffix, bool) {
	if start+1 >= len(text) || text[start] != '#' {
		return suffix{}, false
	}
	const maxDigits = 18
	s := suffix{start: start, end: start + 1}
	for s.end < len(text) && syntax.IsDigit(text[s.end]) && s.end-start <= maxDigits {
		s.id = s.id*10 + int(text[s.end]-'0')
		s.end++
	}
	if s.end == start+1 {
		if c := text[s.end]; c != 'X' && c != 'x' {
			return suffix{}, false
		}
		s.id = maskedID
		s.end++
	}
	if s.end < len(text) && text[s.end] == 'L' {
		s.end++
	}
	if strings.HasPrefix(text[s.end:], "-T") {
		if end := skipDigits(text, s.end+2); strings.HasPrefix(text[end:], "ms") {
			s.end = end + 2
		}
	}
	return s, s.end == len(text) || !syntax.IsAlphanumeric(text[s.end])
}

// lookup returns the column printed as text, or nil if it has not appeared yet.
func (s *Scope) lookup(text string, id int) *plan.Column {
	if c := s.byID.get(id); c != nil && c.Text == text {
		return c
	}
	return s.byText[text]
}

// define adds the column printed as text[start:x.end].
func (s *Scope) define(text string, start int, x suffix) *plan.Column {
	name := text[start:x.start]
	c := &plan.Column{Name: name, ID: x.id, Text: text[start:x.end], Watermark: text[x.end-1] == 's'}
	if text[x.end-1] == 'L' || c.Watermark && strings.Contains(text[x.start:x.end], "L") {
		c.Type = longType
	}
	if skipWord(name, 0) < len(name) {
		s.hasOddNames = s.hasOddNames || !looksLikeCall(name)
		c.Name = withoutIDs(name)
	}
	if x.id == maskedID {
		c.ID = s.maskedID(c.Name)
	}
	if first := s.byID.get(c.ID); first == nil && x.id != maskedID {
		s.byID.add(c)
	} else {
		s.addSpelling(c, first)
	}
	s.defined = append(s.defined, c)
	return c
}

func (s *Scope) addSpelling(c, first *plan.Column) {
	if s.byText == nil {
		s.byText = map[string]*plan.Column{}
	}
	s.byText[c.Text] = c
	if first != nil && first.Type != nil {
		c.Type = first.Type
	}
}

func (s *Scope) maskedID(name string) int {
	if s.maskedIDs == nil {
		s.maskedIDs = map[string]int{}
	}
	id, ok := s.maskedIDs[name]
	if !ok {
		id = maskedID - 1 - len(s.maskedIDs)
		s.maskedIDs[name] = id
	}
	return id
}

// dropColumns removes the columns defined after the first n.
func (s *Scope) dropColumns(n int) {
	for _, c := range slices.Backward(s.defined[n:]) {
		if s.byID.get(c.ID) == c {
			s.byID.remove(c)
		} else {
			delete(s.byText, c.Text)
		}
	}
	s.defined = s.defined[:n]
}

// endingAt returns the known column whose text ends at x.end, or nil.
func (s *Scope) endingAt(text string, x suffix) *plan.Column {
	if c := s.byID.get(x.id); c != nil && strings.HasSuffix(text[:x.end], c.Text) {
		return c
	}
	start := x.start
	for start > 0 && isWord(text[start-1]) {
		start--
	}
	return s.byText[text[start:x.end]]
}

// looksLikeCall reports a generated name such as "sum(a#1)" or "(a + 1)", which
// reads as an expression up to its id.
func looksLikeCall(name string) bool {
	open := skipWord(name, 0)
	return name[open] == '(' && SkipBrackets(name, open) == len(name)
}

// withoutIDs turns the generated name "sum(a#1L)" into "sum(a)".
func withoutIDs(name string) string {
	if !strings.Contains(name, "(") || !strings.Contains(name, "#") {
		return name
	}
	plain := make([]byte, 0, 128)
	for i := 0; i < len(name); {
		text, _, _ := strings.Cut(name[i:], "#")
		plain, i = append(plain, text...), i+len(text)
		if x, ok := suffixAt(name, i); ok {
			i = x.end
		} else if i < len(name) {
			plain, i = append(plain, '#'), i+1
		}
	}
	return string(plain)
}
