package grammar

import (
	"iter"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
)

// HasHeading reports whether any physical plan has its heading.
func (d *Document) HasHeading() bool { return slices.ContainsFunc(d.Explains, (*Explain).HasHeading) }

// HasHeading reports whether the output has "== Physical Plan ==".
func (e *Explain) HasHeading() bool { return e.Physical != nil && e.Physical.Heading != nil }

// IsFragment reports a subtree with no heading, whose root kept its connector.
func (e *Explain) IsFragment() bool {
	return e.Physical != nil && !e.HasHeading() && syntax.ConnectorAt(e.Physical.Body.Tree.Root.Value) >= 0
}

// Optimized returns the text of the optimized logical plan, or "".
func (e *Explain) Optimized() string {
	if last := len(e.Logical) - 1; last >= 0 && strings.Contains(e.Logical[last].Heading.Value, "Optimized") {
		return e.Logical[last].Text
	}
	return ""
}

// HasSizes reports whether the logical plan is cost mode's.
func (e *Explain) HasSizes() bool { return strings.Contains(e.Optimized(), ", Statistics(") }

// IsContinuation reports whether a token of a tree goes on with the operator before it.
func IsContinuation(t lexer.Token) bool { return t.Type == tokenContinuation }

// IsInitial reports whether the section is "== Initial Plan ==".
func (s *AdaptiveSection) IsInitial() bool { return strings.Contains(s.Heading.Value, "Initial Plan") }

// IsFinal reports whether the section is "== Final Plan ==".
func (s *AdaptiveSection) IsFinal() bool { return strings.Contains(s.Heading.Value, "Final Plan") }

// LineCount returns how many lines the tree has, headings aside.
func (t *Tree) LineCount() int {
	count := func(runs []lexer.Token) (n int) {
		for i := range runs {
			n += strings.Count(runs[i].Value, "\n") + 1
		}
		return n
	}
	n := 1 + count(t.Lines)
	for _, section := range t.Sections {
		n += count(section.Lines)
	}
	return n
}

// Bodies yields the main body, then those of subqueries and detached exchanges.
func (p *PhysicalPlan) Bodies() iter.Seq[*Body] {
	return func(yield func(*Body) bool) {
		more := yield(p.Body)
		for _, t := range p.Trailers {
			for _, s := range t.Subqueries {
				more = more && (s.Body == nil || yield(s.Body))
			}
			for _, detached := range t.Detached {
				more = more && yield(detached)
			}
		}
	}
}

// last returns the token in which the plan ends, and its block if it is one.
func (p *PhysicalPlan) last() (*lexer.Token, *Block) {
	var body *Body
	for body = range p.Bodies() {
		continue
	}
	if n := len(body.Blocks.List); n > 0 {
		return body.Blocks.List[n-1].Token, &body.Blocks.List[n-1]
	}
	heading, lines := &body.Tree.Root, body.Tree.Lines
	if n := len(body.Tree.Sections); n > 0 {
		heading, lines = &body.Tree.Sections[n-1].Heading, body.Tree.Sections[n-1].Lines
	}
	if len(lines) == 0 {
		return heading, nil
	}
	return &lines[len(lines)-1], nil
}

// Extent returns where the plan starts, and the offset at which it ends.
func (p *PhysicalPlan) Extent() (start lexer.Position, end int) {
	start = p.Body.Tree.Root.Pos
	if p.Heading != nil {
		start = p.Heading.Pos
	}
	last, _ := p.last()
	return start, last.Pos.Offset + len(last.Value)
}

// TrimLengthCut removes Spark's "... 120 more characters" from the plan's end. It returns the
// line on which that stood, or 0.
func (p *PhysicalPlan) TrimLengthCut() (line int) {
	token, block := p.last()
	text, cut := strings.CutSuffix(strings.TrimSpace(token.Value), " more characters")
	if !cut || !strings.Contains(text, "... ") {
		return 0
	}
	token.Value = token.Value[:strings.LastIndex(token.Value, "... ")]
	if block != nil {
		block.read(nil)
	}
	return token.Pos.Line + strings.Count(token.Value, "\n")
}

// ExplainsEngine reports whether the note says what work a vendor's engine could not take.
func (n *Note) ExplainsEngine() bool {
	return strings.Contains(n.Heading, "Explanation") || strings.Contains(n.Heading, "Extended Information")
}
