package parse

import (
	"strings"
	"unicode/utf8"

	"github.com/sparkplan/sparkplan/internal/redact"
	"github.com/sparkplan/sparkplan/parse/internal/grammar"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// Error says why a text cannot be read as a plan.
type Error struct {
	// Line and Column count from 1, in the user's input.
	Line, Column int
	Cause        Cause
	// Message says what is wrong and what to do, with credentials masked.
	Message string
}

// Error returns "line:column: message".
func (e *Error) Error() string {
	return plan.Position{Line: e.Line, Column: e.Column}.String() + ": " + e.Message
}

// Cause classifies an [Error].
type Cause string

// The causes.
const (
	// NoPlan is an input that is empty, binary, or text about something else.
	NoPlan Cause = "no-plan"
	// LogicalOnly is a logical plan with no physical one.
	LogicalOnly Cause = "logical-only"
	// Codegen is the output of explain("codegen").
	Codegen Cause = "codegen"
	// ExplainFailed is Spark's error in place of a plan.
	ExplainFailed Cause = "explain-failed"
	// Damaged is a plan whose tree lost its shape on the way here.
	Damaged Cause = "damaged"
	// SeveralPlans is more than one plan where one was asked for.
	SeveralPlans Cause = "several-plans"
	// TooLarge and TooDeep are inputs past [MaxBytes] and [MaxDepth].
	TooLarge Cause = "too-large"
	TooDeep  Cause = "too-deep"
)

const runExplain = `run df.explain("formatted") or EXPLAIN FORMATTED, and save all that it prints`

func newError(cause Cause, pos plan.Position, message string) *Error {
	return &Error{Line: pos.Line, Column: pos.Column, Cause: cause, Message: redact.String(message)}
}

// noPlan says what a text without a plan holds instead.
func noPlan(text string) *Error {
	switch {
	case strings.TrimSpace(text) == "":
		return newError(NoPlan, textStart, "the input is empty; "+runExplain)
	case strings.Contains(text, "\x00"):
		return newError(NoPlan, textStart,
			"the input is binary, or UTF-16 without a byte-order mark; save the plan as UTF-8 text")
	case strings.Contains(text, " WholeStageCodegen subtrees") || strings.Contains(text, grammar.CodegenHeading):
		return newError(Codegen, textStart, "this is codegen output, which shows only parts of the plan; "+runExplain)
	case strings.Contains(text, grammar.PlanningFailure):
		_, reason, _ := strings.Cut(text, grammar.PlanningFailure)
		return explainFailed(textStart, strings.TrimLeft(reason, ": \n"))
	case strings.Contains(text, "\nOutput [") || strings.Contains(text, "\nInput ["):
		return newError(Damaged, textStart,
			"these are a plan's details without the tree above them; copy from \"== Physical Plan ==\" on")
	}
	return newError(NoPlan, textStart, "found no Spark physical plan; "+runExplain)
}

// legacySpace returns an error if a tree is indented with the non-breaking spaces
// of Windows-1252, as when a web page's text is saved as "ANSI". Else it returns nil.
func (in *input) legacySpace() *Error {
	for c := syntax.FirstLine(in.Content); !c.Done(); c.Advance() {
		indent, _, drawsTree := strings.Cut(c.Line(), "+-")
		if drawsTree && strings.HasPrefix(strings.TrimLeft(indent, " :"), "\xa0") {
			return newError(Damaged, in.locate(c.Number, 1),
				"the text is not UTF-8, so its indentation cannot be read; save it as UTF-8")
		}
	}
	return nil
}

func explainFailed(pos plan.Position, reason string) *Error {
	reason, _, _ = strings.Cut(reason, "\n")
	return newError(ExplainFailed, pos,
		"Spark could not plan the query; fix this error and explain it again: "+excerpt(reason))
}

// excerpt shortens the user's text for a message. It masks first, since a cut could hide a secret's name.
func excerpt(text string) string {
	const longest = 200
	text = redact.String(text)
	if len(text) <= longest {
		return text
	}
	end := longest
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}
