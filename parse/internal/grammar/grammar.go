// Package grammar is the participle grammar of Spark's explain output.
//
// A token is a line, or a run of like lines; tokens.go lists them. Package syntax reads single lines,
// and package expr the values inside a field.
package grammar

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

var parser = sync.OnceValue(func() *participle.Parser[Document] {
	return participle.MustBuild[Document](participle.Lexer(definition{}))
})

// Parse reads a text. Its error is a [participle.Error].
func Parse(text string) (*Document, error) { return parser().ParseString("", text) }

// Document is any number of explain outputs. The lexer drops the prose between them.
type Document struct {
	Explains []*Explain `parser:"@@*"`
}

// Explain is the output of one call. Extended and cost mode print logical plans first.
type Explain struct {
	Logical  []*LogicalPlan `parser:"( @@+"`
	Physical *PhysicalPlan  `parser:"  @@? | @@ )"`
}

// LogicalPlan is "== Optimized Logical Plan ==", or an earlier stage, with its text.
type LogicalPlan struct {
	Heading lexer.Token `parser:"@LogicalHeading"`
	Text    string      `parser:"@LogicalLines?"`
}

// PhysicalPlan is "== Physical Plan ==" and all that belongs to it. Pastes may lack the heading.
type PhysicalPlan struct {
	Heading  *lexer.Token `parser:"( @PhysicalHeading"`
	Failure  *lexer.Token `parser:"  ( @Failure"`
	Body     *Body        `parser:"  | @@ )? | @@ )"`
	Trailers []*Trailer   `parser:"@@*"`
}

// Body is a tree, followed in formatted mode by a block for each operator not yet described.
type Body struct {
	Tree   Tree   `parser:"@@"`
	Blocks Blocks `parser:"@@?"`
}

// Tree is the drawing of the operators. A literal with a line break in it continues an operator's line.
type Tree struct {
	Root     lexer.Token        `parser:"@RootLine"`
	Lines    []lexer.Token      `parser:"@( ( TreeLines | Continuation )* )"`
	Sections []*AdaptiveSection `parser:"@@*"`
}

// AdaptiveSection is "+- == Final Plan ==" or "+- == Initial Plan ==", and the
// lines up to the next. Those of an enclosing tree resume without a mark, so
// only their columns tell where the section ends.
type AdaptiveSection struct {
	Heading lexer.Token   `parser:"@AdaptiveHeading"`
	Lines   []lexer.Token `parser:"@( ( TreeLines | Continuation )* )"`
}

// Trailer follows the main body.
type Trailer struct {
	Subqueries []*Subquery `parser:"  SubqueriesHeading @@*"`
	Detached   []*Body     `parser:"| DetachedHeading ( SubplanHeading @@? )*"`
	Note       *Note       `parser:"| @@"`
}

// Subquery is one entry under "===== Subqueries =====". A reused one has no body.
type Subquery struct {
	Host SubqueryHost `parser:"@@"`
	Body *Body        `parser:"@@?"`
}

// Note is a section that a vendor adds, such as "== Photon Explanation ==".
type Note struct {
	Heading string `parser:"@NoteHeading"`
	Text    string `parser:"@NoteLines?"`
}
