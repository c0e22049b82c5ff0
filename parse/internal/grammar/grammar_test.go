package grammar

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/participle/v2/lexer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the grammar in docs/grammar.md")

// lineProductions states what the types that parse themselves read, since participle prints only their names.
const lineProductions = "Blocks = <block>+ .\nSubqueryHost = <subqueryheading> ."

// ebnf returns the grammar as participle prints it, and then an example of each token.
func ebnf() string {
	var text strings.Builder
	text.WriteString(parser().String() + "\n" + lineProductions + "\n")
	for _, t := range slices.Sorted(maps.Keys(tokens)) {
		const nameWidth = 21
		name := "<" + strings.ToLower(tokens[t].name) + ">"
		for line := range strings.SplitSeq(tokens[t].example, "\n") {
			text.WriteString("\n" + name + strings.Repeat(" ", nameWidth-len(name)) + line)
			name = ""
		}
	}
	return text.String() + "\n"
}

func TestTheDocsShowTheParsersOwnGrammar(t *testing.T) {
	const path = "../../../docs/grammar.md"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	want := regexp.MustCompile("(?s)```ebnf\n.*?```").ReplaceAllLiteral(page, []byte("```ebnf\n"+ebnf()+"```"))
	if *update {
		require.NoError(t, os.WriteFile(path, want, 0o600))
		return
	}
	assert.Equal(t, string(want), string(page), "run go test ./parse/internal/grammar -update")
}

func examples(types ...lexer.TokenType) string {
	var text strings.Builder
	for _, t := range types {
		text.WriteString(tokens[t].example + "\n")
	}
	return text.String()
}

func TestEachExampleIsItsToken(t *testing.T) {
	order := []lexer.TokenType{
		tokenLogicalHeading, tokenLogicalLines, tokenPhysicalHeading, tokenFailure,
		tokenPhysicalHeading, tokenRootLine, tokenAdaptiveHeading, tokenTreeLines, tokenContinuation,
		tokenAdaptiveHeading, tokenTreeLines, tokenBlock, tokenSubqueriesHeading, tokenSubqueryHeading,
		tokenDetachedHeading, tokenSubplanHeading, tokenNoteHeading, tokenNoteLines,
	}
	require.Subset(t, order, slices.Collect(maps.Keys(tokens)))
	read, err := parser().Lex("", strings.NewReader(examples(order...)))
	require.NoError(t, err)
	require.Len(t, read, len(order)+1)
	for i, want := range order {
		assert.Equal(t, tokens[want].name, tokens[read[i].Type].name)
		assert.Equal(t, tokens[want].example, read[i].Value)
	}
}

func TestBlocksAndSubqueryHeadingsAreTyped(t *testing.T) {
	doc, err := Parse(`== Physical Plan ==
* Filter (2)
+- ReusedExchange (1)


(1) ReusedExchange [Reuses operator id: 7]
Output [1]: [note#1]

(2) Filter [codegen id : 3]
Input [1]: [note#1]
Condition : (note#1 = two

(9) Lines)

===== Subqueries =====

Subquery:1 Hosting operator id = 2 Hosting Expression = ReusedSubquery Subquery subquery#7
`)
	require.NoError(t, err)
	physical := doc.Explains[0].Physical
	blocks := physical.Body.Blocks.List
	require.Len(t, blocks, 2)
	assert.Equal(t, []any{1, "ReusedExchange", 0, 7}, []any{blocks[0].ID, blocks[0].Name, blocks[0].Codegen, blocks[0].Reuses})
	assert.Equal(t, []any{2, "Filter", 3, 0}, []any{blocks[1].ID, blocks[1].Name, blocks[1].Codegen, blocks[1].Reuses})
	require.Len(t, blocks[1].Fields, 2)
	condition := blocks[1].Fields[1]
	assert.Equal(t, "Condition", condition.Name)
	assert.Equal(t, "(note#1 = two\n\n(9) Lines)", condition.Value)
	assert.Equal(t, "11:13", condition.Pos.String())

	subquery := physical.Trailers[0].Subqueries[0]
	assert.Equal(t, 2, subquery.Host.HostID)
	assert.Nil(t, subquery.Body)
}

// The lexer gives a line the token that its place allows, or none. What is out of place is prose.
func TestLinesInAnyOrderFitTheGrammar(t *testing.T) {
	types := slices.Sorted(maps.Keys(tokens))
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		order := make([]lexer.TokenType, 2+random.IntN(8))
		for i := range order {
			order[i] = types[random.IntN(len(types))]
		}
		text := examples(tokenPhysicalHeading, tokenRootLine) + examples(order...)
		_, err := Parse(text)
		require.NoError(t, err, text)
	}
}
