package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/sparkplan/sparkplan/parse/internal/grammar"
	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// branch is an operator's line with the lines drawn under it.
type branch struct {
	syntax.TreeLine
	operator.Type
	// line is the number of the line, and offset where text starts, in the cleaned input.
	line, offset int

	children, inner branches
	// initial is the root of an adaptive plan's "== Initial Plan ==".
	initial *branch
	// sections counts an adaptive plan's headings so far, and final reports a "== Final Plan ==".
	sections int
	final    bool

	next *branch
}

// branches is a list of siblings.
type branches struct {
	first, last *branch
	count       int
}

func (list *branches) add(b *branch) {
	if list.first == nil {
		list.first = b
	} else {
		list.last.next = b
	}
	list.last = b
	list.count++
}

// closed reports that the last sibling, the one with "+-", has been seen.
func (list *branches) closed() bool { return list.last != nil && list.last.Last }

// shaper works out a tree's shape from the columns of its lines.
type shaper struct {
	*input
	// lines holds the branches of the latest tree. Its spare room is zero.
	lines []branch

	// open holds the latest line and its ancestors. Spark misplaces nested
	// adaptive sections, so their columns need not rise.
	open []*branch
	// section is the adaptive plan whose heading was the latest line.
	section *branch
	// inInitial reports that the heading was "== Initial Plan ==".
	inInitial bool
	latest    *branch
	// ownerlessSection reports an adaptive section whose owner is not in the text.
	ownerlessSection bool
}

// shape returns the root of a tree.
func (s *shaper) shape(tree *grammar.Tree) (*branch, error) {
	clear(s.lines)
	s.lines = slices.Grow(s.lines[:0], tree.LineCount()) // never to move again, since branches point at each other
	root := s.branch(tree.Root.Value, tree.Root.Pos.Line, tree.Root.Pos.Offset)
	s.open, s.section = append(s.open[:0], root), nil
	if len(tree.Lines) > 0 && !root.Connected { // Comet puts a space before some names
		root.Column = min(root.Column, len(tree.Lines[0].Value)-len(strings.TrimLeft(tree.Lines[0].Value, " ")))
	}
	if err := s.addLines(tree.Lines); err != nil {
		return nil, err
	}
	for _, section := range tree.Sections {
		s.startSection(section)
		if err := s.addLines(section.Lines); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func (s *shaper) branch(line string, number, offset int) *branch {
	s.lines = s.lines[:len(s.lines)+1]
	b := &s.lines[len(s.lines)-1]
	b.TreeLine, b.line = syntax.ReadTreeLine(line), number
	b.Type, b.offset, s.latest = operator.Lookup(b.Text), offset+b.TextAt, b
	return b
}

func (s *shaper) addLines(tokens []lexer.Token) error {
	for _, t := range tokens {
		if grammar.IsContinuation(t) {
			s.latest.Text = s.Content[s.latest.offset : t.Pos.Offset+len(t.Value)]
			continue
		}
		for c := syntax.FirstLine(t.Value); !c.Done(); c.Advance() {
			if err := s.add(s.branch(c.Line(), t.Pos.Line+c.Number-1, t.Pos.Offset+c.Start)); err != nil {
				return err
			}
		}
	}
	return nil
}

// startSection finds a heading's owner. The current plan follows its owner's
// line; the initial plan belongs to the innermost owner that still lacks one.
func (s *shaper) startSection(section *grammar.AdaptiveSection) {
	s.inInitial = section.IsInitial()
	for i := len(s.open) - 1; i >= 0; i-- {
		b := s.open[i]
		awaits := b.sections == 0 && b == s.latest || b.sections == 1 && b.initial == nil && s.inInitial
		if b.Kind == plan.KindAdaptiveSparkPlan && awaits {
			b.sections++
			b.final = b.final || section.IsFinal()
			s.open, s.section = s.open[:i+1], b
			return
		}
	}
	// The paste starts below the owner, so its initial plan has nowhere to go.
	s.section, s.ownerlessSection = &branch{}, true
	s.open = append(s.open[:1], s.section)
}

func (s *shaper) add(b *branch) error {
	switch {
	case s.section != nil && s.inInitial:
		s.section.initial, s.section = b, nil
	case s.section != nil:
		b.Last = true
		s.section.children.add(b)
		s.section = nil
	case !s.attach(b) && !s.attachLoosely(b):
		return newError(Damaged, s.locate(b.line, b.TextAt+1), fmt.Sprintf(
			"cannot tell where %q belongs in the tree; copy the plan from its first line, with its indentation intact",
			excerpt(operator.FirstWord(b.Text))))
	}
	s.open = append(s.open, b)
	if len(s.open) > s.depth {
		return tooDeep(s.locate(b.line, b.TextAt+1), s.depth)
	}
	return nil
}

// attach places a line as Spark draws it: a child's connector stands under its
// parent's name, and an inner child's one level further right.
func (s *shaper) attach(b *branch) bool {
	for i := len(s.open) - 1; i >= 0 && b.Connected; i-- {
		switch parent := s.open[i]; {
		case parent.sections > 0:
			continue
		case b.Column == parent.Column+syntax.LevelWidth && parent.takesChild():
			parent.children.add(b)
		case b.Column == parent.Column+2*syntax.LevelWidth && parent.takesInner(b):
			parent.inner.add(b)
		default:
			continue
		}
		s.open = s.open[:i+1]
		return true
	}
	return false
}

func (b *branch) takesChild() bool { return b.Form != operator.Leaf && !b.children.closed() }

func (b *branch) takesInner(child *branch) bool {
	if b.children.count > 0 || b.inner.closed() {
		return false
	}
	if child.Form == operator.Subquery {
		return !child.Barred || b.Form != operator.Leaf
	}
	return b.Form != operator.Leaf || child.Kind == plan.KindInMemoryRelation
}

// attachLoosely places a line of a tree that was indented by another width,
// under the nearest line that starts further left.
func (s *shaper) attachLoosely(b *branch) bool {
	for i := len(s.open) - 1; i >= 0; i-- {
		parent := s.open[i]
		if parent.Column >= b.Column {
			continue
		}
		list := &parent.children
		if b.Form == operator.Subquery || parent.Form == operator.Leaf {
			list = &parent.inner
		}
		// A sibling in another column, or after the last one, means that indentation was lost.
		if list.closed() || list.last != nil && list.last.Column != b.Column || parent.sections > 0 {
			return false
		}
		list.add(b)
		s.open = s.open[:i+1]
		return true
	}
	return false
}
