package grammar

import (
	"github.com/alecthomas/participle/v2/lexer"
)

// The tokens. participle spends about a microsecond on each, so a token is a line or a run of lines.
const (
	tokenLogicalHeading lexer.TokenType = iota + 1
	tokenLogicalLines
	tokenPhysicalHeading
	tokenFailure
	tokenRootLine
	tokenTreeLines
	tokenContinuation
	tokenAdaptiveHeading
	tokenBlock
	tokenSubqueriesHeading
	tokenSubqueryHeading
	tokenDetachedHeading
	tokenSubplanHeading
	tokenNoteHeading
	tokenNoteLines
)

// tokens gives each token its name in the grammar, and an example of it.
var tokens = map[lexer.TokenType]struct{ name, example string }{
	tokenLogicalHeading:    {"LogicalHeading", "== Optimized Logical Plan =="},
	tokenLogicalLines:      {"LogicalLines", "Range (0, 9, step=1), Statistics(sizeInBytes=72.0 B)"},
	tokenPhysicalHeading:   {"PhysicalHeading", "== Physical Plan =="},
	tokenFailure:           {"Failure", "org.apache.spark.sql.AnalysisException: Table or view not found"},
	tokenRootLine:          {"RootLine", "AdaptiveSparkPlan (3)"},
	tokenTreeLines:         {"TreeLines", "   +- * Filter (2)"},
	tokenContinuation:      {"Continuation", "the second line of a literal)"},
	tokenAdaptiveHeading:   {"AdaptiveHeading", "+- == Final Plan =="},
	tokenBlock:             {"Block", "(2) Filter [codegen id : 1]\nInput [1]: [id#0L]\nCondition : (id#0L > 5)"},
	tokenSubqueriesHeading: {"SubqueriesHeading", "===== Subqueries ====="},
	tokenSubqueryHeading: {"SubqueryHeading",
		"Subquery:1 Hosting operator id = 2 Hosting Expression = Subquery subquery#7"},
	tokenDetachedHeading: {"DetachedHeading", "===== Adaptively Optimized Out Exchanges ====="},
	tokenSubplanHeading:  {"SubplanHeading", "Subplan:1"},
	tokenNoteHeading:     {"NoteHeading", "== Photon Explanation =="},
	tokenNoteLines:       {"NoteLines", "The query is fully supported by Photon."},
}
