package parse

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/grammar"
	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// refuse returns an error if the output holds no physical tree.
func (in *input) refuse(e *grammar.Explain) error {
	switch physical := e.Physical; {
	case physical == nil:
		return logicalOnly(in.locate(e.Logical[0].Heading.Pos.Line, 1))
	case physical.Failure != nil && strings.HasPrefix(physical.Failure.Value, "Truncated plan"):
		return newError(Damaged, in.locate(physical.Failure.Pos.Line, 1),
			"Spark left the whole plan out; raise "+settingPlanLength)
	case physical.Failure != nil:
		reason := strings.TrimLeft(strings.TrimPrefix(physical.Failure.Value, grammar.PlanningFailure), ": \n")
		return explainFailed(in.locate(physical.Failure.Pos.Line, 1), reason)
	case physical.Body == nil:
		return newError(NoPlan, in.locate(physical.Heading.Pos.Line, 1),
			`no operator follows "== Physical Plan =="; `+runExplain)
	}
	return nil
}

func logicalOnly(pos plan.Position) *Error {
	return newError(LogicalOnly, pos, "this is a logical plan, which does not show how Spark runs the query; "+runExplain)
}

// firstLogical returns the first operator that no physical plan has, or nil.
func firstLogical(b *branch) *branch {
	if b.Form == operator.Logical {
		return b
	}
	for child := b.children.first; child != nil && b.Kind != plan.KindEmptyRelation; child = child.next {
		if logical := firstLogical(child); logical != nil {
			return logical
		}
	}
	return nil
}

func (b *builder) chooseMode(e *grammar.Explain, root *branch) {
	endsInList := strings.Contains(root.Text, " IN (") || strings.Contains(root.Text, " INSET (")
	b.formatted = len(b.blocks.list) > 0 || syntax.ReadOutlineEntry(root.Text).Found && !endsInList
	b.namesOnly = !b.formatted && root.children.count > 0 && !hasArguments(root)
	switch {
	case len(b.blocks.list) > 0:
		b.plan.Mode = plan.ModeFormatted
	case b.formatted || b.namesOnly:
		b.plan.Mode = plan.ModeOutline
	case e.HasSizes():
		b.plan.Mode = plan.ModeCost
	case len(e.Logical) > 0:
		b.plan.Mode = plan.ModeExtended
	default:
		b.plan.Mode = plan.ModeSimple
	}
}

func hasArguments(b *branch) bool {
	text, _, _ := strings.Cut(b.Text, cometNote)
	found := strings.ContainsAny(text, "#=(") || strings.Contains(text, "[]")
	for child := b.children.first; child != nil && !found; child = child.next {
		found = hasArguments(child)
	}
	return found
}
