package expr

import (
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// Reader reads one value, such as an operator's arguments, from left to right.
// Each exported method that reads an argument also takes the comma after it.
type Reader struct {
	// Closed promises that every column in the value has appeared before, so
	// that "ticket#42" is a literal wherever a literal may stand.
	Closed bool
	// Cut says that the value ends mid-way. What is left of its last item is dropped.
	Cut bool
	// Prefix is what the engine puts before functions' names, such as "gpu".
	Prefix string

	scope *Scope
	text  string
	at    int
	start plan.Position
	// lineStarts holds the offset of each further line of the value.
	lineStarts []int
	// oddNames holds, by offset, the known columns that no syntax delimits.
	oddNames map[int]*plan.Column

	shape Shape
	depth int
	search
}

// Read returns a reader for text, which starts at pos in the input.
func (s *Scope) Read(text string, pos plan.Position) (r Reader) {
	r.scope, r.text, r.start, r.budget = s, text, pos, budgetPerByte*len(text)+baseBudget
	for end := syntax.LineEnd(text, 0); end < len(text); end = syntax.LineEnd(text, end+1) {
		r.lineStarts = append(r.lineStarts, end+1)
	}
	if s.hasOddNames {
		r.findOddNames()
	}
	return r
}

func (r *Reader) findOddNames() {
	for i := range len(r.text) {
		x, ok := suffixAt(r.text, i)
		if !ok {
			continue
		}
		if c := r.scope.endingAt(r.text, x); c != nil && skipWord(c.Text, 0) < len(c.Text)-(x.end-x.start) {
			if r.oddNames == nil {
				r.oddNames = map[int]*plan.Column{}
			}
			r.oddNames[x.end-len(c.Text)] = c
		}
	}
}

func (r *Reader) oddNameAt(offset int) *plan.Column {
	if r.oddNames == nil { // as in nearly all plans
		return nil
	}
	return r.oddNames[offset]
}

// Done reports whether the whole value has been read.
func (r *Reader) Done() bool { return r.at >= len(r.text) }

// Rest returns what has not been read.
func (r *Reader) Rest() string { return r.text[r.at:] }

// Pos returns the position of what has not been read.
func (r *Reader) Pos() plan.Position { return r.position(r.at) }

// At reports whether the unread text starts with prefix.
func (r *Reader) At(prefix string) bool { return strings.HasPrefix(r.text[r.at:], prefix) }

// Take reads prefix if it comes next.
func (r *Reader) Take(prefix string) bool {
	if !r.At(prefix) {
		return false
	}
	r.at += len(prefix)
	return true
}

// Raw reads one argument as text, up to a comma outside brackets.
func (r *Reader) Raw() string {
	start := r.at
	for !r.Done() && !r.stopsAt(r.at, atComma) {
		r.at = r.skip(r.at)
	}
	raw := r.text[start:r.at]
	r.takeComma()
	return raw
}

// skip returns the offset after the byte at i, or after the brackets that it opens.
func (r *Reader) skip(i int) int {
	if closerOf(r.text[i]) != 0 && r.budget > 0 {
		end, paired := skipBrackets(r.text, i)
		r.budget -= end - i
		if paired {
			return end
		}
	}
	return i + 1
}

func (r *Reader) peek() byte {
	if r.Done() {
		return 0
	}
	return r.text[r.at]
}

func (r *Reader) takeByte(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.at++
	return true
}

// takeComma reads a separator. It leaves a second space, which may start a literal.
func (r *Reader) takeComma() bool {
	if !r.takeByte(',') {
		return false
	}
	r.takeByte(' ')
	if r.At("\n") && r.shape != Any {
		r.at++
	}
	return true
}

// takeElision reads Spark's "... 3 more fields".
func (r *Reader) takeElision() bool {
	const dots, words = "... ", " more field"
	if r.peek() != '.' || !r.At(dots) {
		return false
	}
	end := skipDigits(r.text, r.at+len(dots))
	if !strings.HasPrefix(r.text[end:], words) {
		return false
	}
	r.scope.Log.Elided = append(r.scope.Log.Elided, r.Pos())
	r.at = end + len(words)
	r.takeByte('s')
	return true
}

// unclosed gives up on a list that the value ends in.
func (r *Reader) unclosed() {
	r.at = len(r.text)
	if !r.Cut {
		r.scope.Log.Unclosed = append(r.scope.Log.Unclosed, r.Pos())
	}
}

// descend enters a nested form, unless it is too deep. The caller decrements depth.
func (r *Reader) descend() bool {
	if r.depth >= r.scope.MaxDepth {
		r.scope.Log.TooDeep = plan.Some(r.Pos())
		r.budget = 0
	}
	if r.budget <= 0 {
		return false
	}
	r.depth++
	return true
}

// span covers the text from start to the reader's place.
func (r *Reader) span(start int) plan.Span {
	return plan.Span{Text: r.text[start:r.at], Pos: r.position(start)}
}

func (r *Reader) position(offset int) plan.Position {
	if r.lineStarts != nil {
		if line, _ := slices.BinarySearch(r.lineStarts, offset+1); line > 0 {
			return plan.Position{Line: r.start.Line + line, Column: offset - r.lineStarts[line-1] + 1}
		}
	}
	return plan.Position{Line: r.start.Line, Column: r.start.Column + offset}
}
