package paste

import (
	"iter"
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
)

// window bounds every look to the left or right, so that long lines cost no more than short ones.
const window = 512

// A section runs from the line of one plan header to the line of the next.
// What precedes the first header is a section too, and may hold plans without one.
type section struct {
	text       string // all of it; offsets refer to this
	start, end int
	anchor     int // the word "Plan" of the header, or start
	headed     bool
}

func (s section) body() string { return s.text[s.start:s.end] }

func sections(text string) iter.Seq[section] {
	return func(yield func(section) bool) {
		s := section{text: text}
		for at := 0; ; at += len("Plan") {
			n := strings.Index(text[at:], "Plan")
			if n < 0 {
				break
			}
			at += n
			if !isHeaderAt(text, at) {
				continue
			}
			s.end = s.endBefore(at)
			if s.end > s.start && !yield(s) {
				return
			}
			s = section{text: text, start: s.end, anchor: at, headed: true}
			if strings.HasPrefix(text[s.start:], "|== ") { // a cell of show() is one section
				at = section{text: text, end: len(text)}.lineAt(at).end() - len("Plan")
			}
		}
		s.end = len(text)
		yield(s)
	}
}

// endBefore returns where s ends, given the anchor of the next section: at the start of
// its line, or of its string or header if the two share a line.
func (s section) endBefore(anchor int) int {
	between := s.text[s.anchor:anchor]
	if n := strings.LastIndexAny(between, "\r\n"); n >= 0 || !s.headed {
		return s.anchor + n + 1
	}
	if n := strings.LastIndexAny(between, `"'`); n >= 0 {
		return s.anchor + n
	}
	return s.anchor + max(strings.LastIndex(between, "== "), len("Plan"))
}

// throughPhysicalPlan extends a logical plan's section over the later ones of the same explain text.
func (s section) throughPhysicalPlan() section {
	const mostSections = 4
	rest, n := s.text[s.start:], 0
	if !s.isLogical() {
		return s
	}
	for next := range sections(rest) {
		n++
		if n > mostSections {
			break
		}
		s.end = max(s.end, s.start+next.end)
		if next.headed && !next.isLogical() {
			break
		}
	}
	return s
}

func (s section) isLogical() bool {
	return s.headed && strings.Contains(s.text[max(0, s.anchor-len("Logical&nbsp;")):s.anchor], "Logical")
}

// isHeaderAt reports whether the word "Plan" at i belongs to a header, however its
// spaces and equals signs are escaped, and not to a literal that quotes one.
func isHeaderAt(text string, i int) bool {
	if !strings.Contains(text[max(0, i-len("ical&nbsp;")):i], "ical") {
		return false
	}
	before, after := lineUpTo(text, i), lineFrom(text, i)
	if !containsAny(after[:min(len(after), len(`Plan\u00a0\u003d`))], "=", `\u003`, "&#") && !hasLabel(before, after) {
		return false
	}
	if open := max(strings.LastIndexAny(before, `"'|`), strings.LastIndex(before, `\n`)); open >= 0 &&
		(hasEscapedBreak(after) || isQuoted(after)) {
		return !hasAttribute(before[open:])
	}
	return !hasAttribute(before) && (!closesBracket(after) || hasEscapedBreak(after) && balance(before) == 0)
}

// hasEscapedBreak reports whether a header, given from the word "Plan" on, ends in an escaped line break.
func hasEscapedBreak(header string) bool {
	return containsAny(header[:min(len(header), len(`Plan \u003d\u003d\u001b[0m\r\n`))], `\n`, `\r`)
}

// isQuoted reports whether a header, given from the word "Plan" on, ends in a quote.
func isQuoted(header string) bool { return containsAny(header, `=="`, `=='`, `3d"`) }

// A line is a line of a section, without its line break.
type line struct {
	text  string
	start int
}

func (l line) end() int { return l.start + len(l.text) }

func (l line) isBlank() bool { return syntax.TrimEnd(l.text) == "" }

// lines yields the section's lines from an offset on.
func (s section) lines(from int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for text := s.text[:s.end]; from < len(text); {
			end := syntax.LineEnd(text, from)
			if !yield(line{text[from:end], from}) {
				return
			}
			from = end + 1
		}
	}
}

// lineAt returns the line that starts at an offset. Past the end it is empty.
func (s section) lineAt(at int) line {
	at = min(at, s.end)
	return line{s.text[at:syntax.LineEnd(s.text[:s.end], at)], at}
}

func (s section) next(l line) line { return s.lineAt(l.end() + 1) }

// nextFilled returns the first line after l that is neither blank nor a log record of its own.
func (s section) nextFilled(l line) line {
	for l = s.next(l); l.start < s.end && (l.isBlank() || isLogRecord(l.text)); {
		l = s.next(l)
	}
	return l
}

// A branch is a line with a connector.
type branch struct {
	line
	lead  string // what precedes the connector
	above line   // the nearest line above that is not blank
}

// firstBranch returns the first line from an offset on that has a connector outside a literal.
func (s section) firstBranch(from int) (branch, bool) {
	above := line{start: from}
	for l := range s.lines(from) {
		if n := indexConnector(l.text[:min(len(l.text), window)]); n >= 0 && !hasAttribute(l.text[:n]) {
			return branch{l, l.text[:n], above}, true
		}
		if !l.isBlank() {
			above = l
		}
	}
	return branch{}, false
}

// lineFrom returns the rest of the line from i, as far as the window reaches.
func lineFrom(text string, i int) string {
	text = text[i:min(len(text), i+window)]
	if n := strings.IndexAny(text, "\r\n"); n >= 0 {
		return text[:n]
	}
	return text
}

// lineUpTo returns the line before i, as far as the window reaches.
func lineUpTo(text string, i int) string {
	text = text[max(0, i-window):i]
	return text[strings.LastIndexAny(text, "\r\n")+1:]
}
