package paste

import (
	"iter"
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
)

// A role is what a line is to a plan.
type role int

const (
	prose    role = iota // a blank line, or text that no line of a plan directly precedes
	treeLine             // a header or an operator
	field                // a line of a detail block
	stray                // more of the line above, or something that got in between
)

// roles yields each line of a section with its role.
func (s section) roles() iter.Seq2[line, role] {
	return func(yield func(line, role) bool) {
		r := reader{section: s}
		for l := range s.lines(s.start) {
			r.last = r.roleOf(l)
			if !yield(l, r.last) {
				return
			}
		}
	}
}

// A reader follows a plan line by line.
type reader struct {
	section
	last       role
	inBlocks   bool // the detail blocks have begun
	unfinished bool // the last line stopped before its operator
	roots      int  // how many lines without a connector are due
}

func (r *reader) roleOf(l line) role {
	if r.inBlocks && r.last != prose && !r.unfinished && isField(l.text) {
		return field
	}
	text := l.text[drawing(l.text):]
	switch {
	case r.unfinished:
		r.unfinished = isUnfinishedDrawing(l.text) && r.continuesBranch(l)
		return stray
	case len(text) <= len("+- ") && r.last != prose && isUnfinishedDrawing(l.text) && r.continuesBranch(l):
		r.unfinished = true
		return treeLine
	case text == "" && l.isBlank():
		return prose
	case r.last == prose && isBlockHeader(l.text):
		r.inBlocks = true
		return field
	case startsConnector(text):
		r.inBlocks, r.roots = false, rootsAfter(text[len("+- "):])
		return treeLine
	case rootsAfter(l.text) > 0:
		r.inBlocks, r.roots = false, rootsAfter(l.text)
		return treeLine
	case r.isRoot(l, text):
		r.roots = max(0, r.roots-1)
		return treeLine
	case r.last == prose:
		return prose
	}
	return stray
}

// continuesBranch reports whether the line after l holds the rest of a branch that l began.
func (r *reader) continuesBranch(l line) bool {
	next := r.next(l)
	return next.text != "" && (!l.isBlank() || isBranch(next.text) || startsAny(strings.TrimLeft(next.text, " "), ":", "+"))
}

func (r *reader) isRoot(l line, text string) bool {
	if r.roots == 0 {
		return !r.headed && r.last == prose && startsOperator(text) && (hasAttribute(text) || isBranch(r.next(l).text))
	}
	return (r.roots > 1 || startsOperator(text)) && !isLogRecord(l.text)
}

// rootsAfter returns how many lines without a connector follow a heading, or 0 if s is none.
func rootsAfter(s string) int {
	switch {
	case strings.HasPrefix(s, "== Analyzed"):
		return 2 // the schema comes first
	case strings.HasPrefix(s, "== "), strings.HasPrefix(s, "====="), syntax.IsSubqueryHeading(s),
		strings.HasPrefix(s, "Subplan:"):
		return 1
	}
	return 0
}
