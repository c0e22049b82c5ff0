package grammar

import (
	"io"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/sparkplan/sparkplan/parse/internal/expr"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// The starts of what Spark prints in place of a plan.
const (
	CodegenHeading  = "== Subtree "
	PlanningFailure = "Error occurred during query planning"
)

// definition gives participle the lexer.
type definition struct{}

// Symbols is asked for on each parse.
func (definition) Symbols() map[string]lexer.TokenType { return symbols() }

var symbols = sync.OnceValue(func() map[string]lexer.TokenType {
	symbols := map[string]lexer.TokenType{"EOF": lexer.EOF}
	for t, token := range tokens {
		symbols[token.name] = t
	}
	return symbols
})

func (d definition) Lex(filename string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return d.LexString(filename, string(text))
}

func (definition) LexString(_, text string) (lexer.Lexer, error) {
	// Looking ahead for a bracket that never closes must not take quadratic time.
	const lookaheadPasses = 4
	return &lineLexer{Cursor: syntax.FirstLine(text), lookahead: lookaheadPasses * len(text)}, nil
}

// lineLexer classifies lines by their place in the document, and drops those outside any plan.
type lineLexer struct {
	syntax.Cursor
	// inPlan reports that a physical plan has begun, and inBody that blocks may follow.
	inPlan, inBody bool
	// trailer is the heading of the trailer being read, or 0.
	trailer   lexer.TokenType
	lookahead int
	// drawsTree is found out when first needed.
	drawsTree plan.Maybe[bool]

	queue []lexer.Token
	sent  int
}

// Next implements [lexer.Lexer].
func (l *lineLexer) Next() (lexer.Token, error) {
	for l.sent == len(l.queue) {
		if l.Done() {
			return lexer.EOFToken(position(&l.Cursor)), nil
		}
		l.queue, l.sent = l.queue[:0], 0
		l.step()
	}
	l.sent++
	return l.queue[l.sent-1], nil
}

// step reads one line or more, outside a tree or a block.
func (l *lineLexer) step() {
	switch line := l.Line(); {
	case l.inBody && syntax.IsBlockHeading(line):
		l.block()
	case syntax.IsHeading(line):
		l.section(strings.Trim(line, "= \t"))
	case l.trailer == tokenSubqueriesHeading && syntax.IsSubqueryHeading(line):
		l.entry(tokenSubqueryHeading)
	case l.trailer == tokenDetachedHeading && strings.HasPrefix(line, "Subplan:"):
		l.entry(tokenSubplanHeading)
	case l.startsTree():
		l.inPlan, l.trailer = true, 0
		l.tree()
	default:
		l.Advance()
	}
}

func (l *lineLexer) section(title string) {
	inPlan := l.inPlan
	l.inBody, l.trailer = false, 0
	switch {
	case title == "Physical Plan":
		l.inPlan = true
		l.emitLine(tokenPhysicalHeading)
		l.physical()
	case strings.HasSuffix(title, " Logical Plan"):
		l.inPlan = false
		l.emitLine(tokenLogicalHeading)
		l.emitUntil(tokenLogicalLines, syntax.IsHeading)
	case strings.HasPrefix(l.Line(), CodegenHeading):
		l.inPlan = false
		l.Advance()
		for !l.Done() && !syntax.IsHeading(l.Line()) {
			l.Advance()
		}
	case inPlan && title == "Subqueries":
		l.trailer = tokenSubqueriesHeading
		l.emitLine(l.trailer)
	case inPlan && title == "Adaptively Optimized Out Exchanges":
		l.trailer = tokenDetachedHeading
		l.emitLine(l.trailer)
	case inPlan && !l.treeFollows():
		l.emitLine(tokenNoteHeading)
		l.emitUntil(tokenNoteLines, func(line string) bool { return endsParagraph(line) && !l.explanationResumes() })
	default:
		l.Advance()
	}
}

// explanationResumes reports whether the current line is a blank one inside Photon's explanation.
func (l *lineLexer) explanationResumes() bool {
	below := l.Below().Line()
	return syntax.IsBlank(l.Line()) && !syntax.IsBlank(below) &&
		(below[0] == ' ' || below[0] == '\t' || strings.HasPrefix(below, "Photon does") ||
			strings.Contains(below, "eference node:"))
}

// treeFollows reports whether the current line is someone's own heading over another plan.
func (l *lineLexer) treeFollows() bool {
	below := lineLexer{Cursor: *l.Below()}
	below.SkipBlank()
	return !strings.Contains(l.Line(), "Explanation") && below.startsTree()
}

// physical reads what follows "== Physical Plan ==": a tree, or Spark's excuse.
func (l *lineLexer) physical() {
	l.SkipBlank()
	switch line := l.Line(); {
	case l.Done() || syntax.IsHeading(line):
	case l.startsTree() || startsKnownOperator(line):
		l.tree()
	case isFailure(line):
		l.emitUntil(tokenFailure, endsParagraph)
	case l.startsUnknownOperator():
		l.tree()
	}
}

func (l *lineLexer) startsUnknownOperator() bool {
	line := l.Line()
	return syntax.StartsName(syntax.ReadTreeLine(line).Text) &&
		(strings.Contains(line, "#") || syntax.ReadOutlineEntry(strings.TrimSpace(line)).Found || l.Below().DrawsOperator())
}

func isFailure(line string) bool {
	first, _, _ := strings.Cut(line, ":")
	return strings.HasSuffix(first, "Exception") || strings.HasSuffix(first, "Error") ||
		strings.HasPrefix(line, PlanningFailure) || strings.HasPrefix(line, "Truncated plan of ")
}

// entry reads the heading of a subquery or a detached exchange, and its tree if it has one.
func (l *lineLexer) entry(heading lexer.TokenType) {
	l.inBody = false
	l.emitLine(heading)
	if line := l.Line(); syntax.StartsName(syntax.ReadTreeLine(line).Text) && !syntax.IsSubqueryHeading(line) {
		l.tree()
	}
}

// block reads a heading and its fields, which end at a blank line or the next heading.
func (l *lineLexer) block() {
	first, end := position(&l.Cursor), l.End
	l.Advance()
	for field := l.Start; !l.Done(); {
		line := l.Line()
		if syntax.StartsName(line) && !syntax.IsSubqueryHeading(line) {
			field = l.Start
		} else if l.endsBlock() {
			// A literal may hold blank lines, and what looks like a heading.
			if l.reachNextBlock() || !l.skipOpenValue(l.Text[field:max(field, end)]) {
				break
			}
			field = l.Below().Start
		}
		end = l.End
		l.Advance()
	}
	l.emit(tokenBlock, first, end)
}

func (l *lineLexer) endsBlock() bool {
	line := l.Line()
	return syntax.IsBlank(line) || syntax.IsHeading(line) || syntax.IsBlockHeading(line) || syntax.IsSubqueryHeading(line)
}

// reachNextBlock moves to the next heading in the usual case, where it has a
// field under it. That spares a count of brackets.
func (l *lineLexer) reachNextBlock() bool {
	c := l.Cursor
	if syntax.IsBlank(c.Line()) {
		c.Advance()
	}
	if !syntax.IsBlockHeading(c.Line()) {
		return false
	}
	below := c.Text[min(c.End+1, len(c.Text)):]
	if !strings.HasPrefix(below, "Input") && !strings.HasPrefix(below, "Output") && !strings.HasPrefix(below, "Left ") {
		return false
	}
	l.Cursor = c
	return true
}

// skipOpenValue moves to the line that closes the brackets which value leaves
// open. It stays and returns false if none is open, or none closes them.
func (l *lineLexer) skipOpenValue(value string) bool {
	open, blanks := expr.OpenBrackets(value), 0
	if open <= 0 || strings.Contains(value, "...") {
		return false
	}
	for c := l.Cursor; !c.Done() && l.lookahead > 0 && !syntax.IsHeading(c.Line()); c.Advance() {
		line := c.Line()
		l.lookahead -= len(line) + 1
		blanks++
		if !syntax.IsBlank(line) {
			blanks = 0
		}
		if blanks > maxBlankLinesInValue {
			break
		}
		open += expr.OpenBrackets(line)
		if open <= 0 {
			l.Cursor = c
			return true
		}
		if name, _, _ := syntax.FieldLabel(line); name == "Input" || name == "Output" {
			break
		}
	}
	return false
}

// Spark ends an outline with two blank lines, so more cannot be told from the end of a value.
const maxBlankLinesInValue = 1

// emitLine makes a token of the current line, and moves on.
func (l *lineLexer) emitLine(t lexer.TokenType) {
	l.emit(t, position(&l.Cursor), l.End)
	l.Advance()
}

// emitUntil makes a token of the lines before the first that ends them, if there are any.
func (l *lineLexer) emitUntil(t lexer.TokenType, ends func(line string) bool) {
	first, end := position(&l.Cursor), l.End
	for ; !l.Done() && !ends(l.Line()); l.Advance() {
		end = l.End
	}
	if l.Start > first.Offset {
		l.emit(t, first, end)
	}
}

func (l *lineLexer) emit(t lexer.TokenType, start lexer.Position, end int) {
	l.queue = append(l.queue, lexer.Token{Type: t, Value: l.Text[start.Offset:end], Pos: start})
}

func endsParagraph(line string) bool { return syntax.IsHeading(line) || syntax.IsBlank(line) }

func position(c *syntax.Cursor) lexer.Position {
	return lexer.Position{Offset: c.Start, Line: c.Number, Column: 1}
}
