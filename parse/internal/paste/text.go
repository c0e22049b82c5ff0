package paste

import (
	"sort"
	"strings"
)

// Text is cleaned text that knows where each of its bytes came from.
type Text struct {
	Content string // with "\n" line ends

	passes           [][]edit // from the file to Content; none if they are the same
	lines, fileLines []int    // where each line starts
}

func newText(content, file string, passes [][]edit) Text {
	if len(passes) == 0 {
		return Text{Content: content}
	}
	return Text{Content: content, passes: passes, lines: lineStarts(content), fileLines: lineStarts(file)}
}

// Origin maps a position in Content to the position in the user's file.
// Both count from 1, and columns count bytes of UTF-8.
func (t *Text) Origin(line, column int) (int, int) {
	if len(t.passes) == 0 {
		return line, column
	}
	at := t.lines[min(max(line, 1), len(t.lines))-1] + max(column, 1) - 1
	for i := len(t.passes) - 1; i >= 0; i-- {
		at = offsetBefore(t.passes[i], at)
	}
	line = sort.SearchInts(t.fileLines, at+1)
	return line, at - t.fileLines[line-1] + 1
}

// lineAt returns the line of the user's file that gave an offset in Content.
func (t *Text) lineAt(at int) int {
	before := t.Content[:at]
	line, _ := t.Origin(strings.Count(before, "\n")+1, at-strings.LastIndexByte(before, '\n'))
	return line
}

func lineStarts(text string) []int {
	end := "\n"
	if !strings.Contains(text, end) {
		end = "\r"
	}
	starts := make([]int, 1, strings.Count(text, end)+1)
	for at := 0; ; {
		n := strings.IndexByte(text[at:], end[0])
		if n < 0 {
			return starts
		}
		at += n + 1
		starts = append(starts, at)
	}
}

// An edit says that the bytes from..to of a text became the bytes newFrom..newTo of the next.
type edit struct{ from, to, newFrom, newTo int }

// offsetBefore returns where an offset was before the edits.
func offsetBefore(edits []edit, at int) int {
	n := sort.Search(len(edits), func(i int) bool { return edits[i].newFrom > at })
	if n == 0 {
		return at
	}
	e := edits[n-1]
	if at < e.newTo {
		return e.from
	}
	return e.to + at - e.newTo
}

// An editor rewrites a text from left to right and records its edits.
type editor struct {
	text    string
	done    int // how much of text has gone to out
	out     strings.Builder
	edits   []edit
	changes int
}

// replace puts with in place of text[from:to], unless an earlier edit has passed from.
func (e *editor) replace(from, to int, with string) {
	if from < e.done || e.text[from:to] == with {
		return
	}
	e.changes++
	if e.changes == 1 {
		e.out.Grow(len(e.text))
	}
	e.out.WriteString(e.text[e.done:from])
	at := e.out.Len()
	e.out.WriteString(with)
	if last := len(e.edits) - 1; last >= 0 && from == e.done && with == "" {
		e.edits[last].to = to
	} else {
		e.edits = append(e.edits, edit{from, to, at, e.out.Len()})
	}
	e.done = to
}

func (e *editor) result() string {
	e.out.WriteString(e.text[e.done:])
	return e.out.String()
}
