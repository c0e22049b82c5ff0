package grammar

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// startsTree reports that a tree starts here, heading or not: a known operator
// that has a connector, a child on the next line, or the input to itself.
func (l *lineLexer) startsTree() bool {
	line := syntax.ReadTreeLine(l.Line())
	if !syntax.StartsName(line.Text) {
		return false
	}
	next := l.Below()
	child := syntax.ReadTreeLine(next.Line())
	alone := l.Number == 1 && syntax.IsBlank(strings.TrimSpace(l.Text[l.End:])) &&
		(line.Marked || strings.Contains(line.Text, "#"))
	if !line.Connected && !child.Connected && !alone && !l.quotesScan(line.Text) {
		return false
	}
	return operator.Lookup(line.Text).Known() ||
		!line.Connected && syntax.ReadOutlineEntry(line.Text).Found && syntax.ReadOutlineEntry(child.Text).Found
}

// quotesScan reports that a line is a whole scan, in a text that draws no tree. People quote that line
// alone, among their own words, to ask about its filters.
func (l *lineLexer) quotesScan(text string) bool {
	if !strings.HasPrefix(text, "BatchScan") && !strings.HasPrefix(text, "FileScan ") || !strings.Contains(text, "Filters: [") {
		return false
	}
	if !l.drawsTree.Known {
		l.drawsTree = plan.Some(strings.Contains(l.Text, "+- ") || strings.Contains(l.Text, "Physical Plan"))
	}
	return !l.drawsTree.Value
}

// tree reads the root's line and every line that continues its tree.
func (l *lineLexer) tree() {
	l.inBody = true
	previous := l.Line()
	l.emitLine(tokenRootLine)
	if indentedTree(previous, l.Line()) {
		l.emitUntil(tokenTreeLines, func(line string) bool { return !strings.HasPrefix(line, " ") || syntax.IsBlank(line) })
		return
	}
	for sectionRoot := false; !l.Done(); {
		line := l.Line()
		at := syntax.ConnectorAt(line)
		switch {
		case syntax.AdaptiveHeading(line, at):
			l.emitLine(tokenAdaptiveHeading)
			sectionRoot = true
		case at >= 0 || sectionRoot && !syntax.IsBlank(line):
			previous, sectionRoot = l.treeLines(), false
		case !sectionRoot && l.continuation(previous):
			previous = ""
		case !l.resumesAfterBlank():
			return
		}
	}
}

// indentedTree recognises Spark 1, which indents by one space and draws no connectors.
func indentedTree(root, next string) bool {
	return syntax.StartsName(root) && syntax.ConnectorAt(next) < 0 && strings.HasPrefix(next, " ") &&
		syntax.StartsName(next[1:])
}

// treeLines emits a run of operators' lines, and returns the last.
func (l *lineLexer) treeLines() string {
	first, last, end := position(&l.Cursor), l.Line(), l.End
	for l.Advance(); ; l.Advance() {
		line := l.Line()
		if at := syntax.ConnectorAt(line); at < 0 || syntax.AdaptiveHeading(line, at) {
			break
		}
		last, end = line, l.End
	}
	l.emit(tokenTreeLines, first, end)
	return last
}

// continuation emits the further lines of the operator whose line is previous, if it has any.
func (l *lineLexer) continuation(previous string) bool {
	first := position(&l.Cursor)
	if !l.skipOpenValue(previous) && !l.skipInterruption(previous) {
		return false
	}
	l.emit(tokenContinuation, first, l.End)
	l.Advance()
	return true
}

// skipInterruption moves to the last of some lines that must belong to the
// operator before them: the tree goes on below them, or they finish a scan.
func (l *lineLexer) skipInterruption(previous string) bool {
	if startsKnownOperator(l.Line()) && l.Below().DrawsOperator() {
		return false // another plan
	}
	scanIsOpen := strings.Contains(previous, "Scan") && !strings.Contains(previous, "ReadSchema: ")
	for c := l.Cursor; !c.Done() && !syntax.IsBlank(c.Line()) && !syntax.IsHeading(c.Line()) &&
		l.lookahead > 0; c.Advance() {
		l.lookahead -= c.End - c.Start + 1
		if c.Below().DrawsOperator() && !startsKnownOperator(c.Line()) ||
			scanIsOpen && (strings.Contains(c.Line(), " ReadSchema: ") || strings.Contains(c.Line(), "- Requested Columns: ")) {
			l.Cursor = c
			return true
		}
	}
	return false
}

// resumesAfterBlank skips blank lines that a paste put inside a tree.
func (l *lineLexer) resumesAfterBlank() bool {
	c := l.Cursor
	c.SkipBlank()
	if c.Start == l.Start || !c.DrawsOperator() {
		return false
	}
	l.Cursor = c
	return true
}

func startsKnownOperator(line string) bool {
	return operator.Lookup(syntax.ReadTreeLine(line).Text).Known()
}
