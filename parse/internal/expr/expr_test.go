package expr_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sparkplan/sparkplan/parse/internal/expr"
	"github.com/sparkplan/sparkplan/plan"
)

// reader returns a reader for text in a plan that has listed some columns.
func reader(text string) (*expr.Scope, expr.Reader) {
	scope, start := &expr.Scope{}, plan.Position{Line: 1, Column: 1}
	scope.MaxDepth = 1000
	known := scope.Read("[a#1, b#2L, s#3, x, y#4, weight (kg#5, sum(a#1)#6, é#7]", start)
	known.Columns()
	return scope, scope.Read(text, start)
}

// tree prints an expression with its structure explicit: columns as <name>, literals as 'text'.
func tree(e plan.Expr) string {
	switch e := e.(type) {
	case nil:
		return "nil"
	case *plan.Attribute:
		return "<" + e.Column.Name + ">"
	case *plan.Literal:
		return "'" + e.Text + "'"
	case *plan.Alias:
		return form("as "+e.Column.Name, e.Value)
	case *plan.Unary:
		return form(string(e.Op), e.Operand)
	case *plan.Binary:
		return form(string(e.Op), e.Left, e.Right)
	case *plan.Call:
		return form(e.Name, e.Args...)
	case *plan.Cast:
		return form("cast "+string(e.To.Kind), e.Value)
	case *plan.In:
		return form("in", append([]plan.Expr{e.Value}, e.List.Items...)...)
	case *plan.Case:
		return form("case", e.Branches[0].When, e.Branches[0].Then, e.Else)
	case *plan.Extract:
		return form("."+e.Field, e.Value, e.Key)
	case *plan.SortOrder:
		return form(fmt.Sprint("order ", e.Descending, e.NullsFirst), e.Value)
	case *plan.WindowCall:
		return form("over", e.Function) + form("by", e.PartitionBy...) + form("order", e.OrderBy...)
	case *plan.SubqueryRef:
		return "{" + e.Name + "}"
	}
	return fmt.Sprintf("%T:%s", e, e)
}

func form(head string, operands ...plan.Expr) string {
	for _, e := range operands {
		if e != nil {
			head += " " + tree(e)
		}
	}
	return "(" + head + ")"
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"((a#1 + 1) >= -2.5E10)":                    "(>= (+ <a> '1') '-2.5E10')",
		"(NOT a#1 IN (1,2) && (b#2L <=> null))":     "(AND (NOT (in <a> '1' '2')) (<=> <b> 'null'))",
		"((-a#1 % 2) ^ ~b#2L)":                      "(^ (% (- <a>) '2') (~ <b>))",
		"(a#1 INSET 1, 10, 2 AND isnull(s#3))":      "(AND (in <a> '1' '10' '2') (isnull <s>))",
		"(s#3 LIKE a - b% OR s#3 RLIKE ^x)":         "(OR (LIKE <s> 'a - b%') (RLIKE <s> '^x'))",
		"CASE WHEN (a#1 > 1) THEN x y ELSE s#3 END": "(case (> <a> '1') 'x y' <s>)",
		"if (isnull(a#1)) 0 else (a#1 * 2)":         "(case (isnull <a>) '0' (* <a> '2'))",
		"cast(s#3 as struct<a b:int,c:string>).a b": "(.a b (cast struct <s>))",
		"try_cast(s#3 as decimal(10,2))":            "(cast decimal <s>)",
		"s#3.geo[0].lat":                            "(.lat (. (.geo <s>) '0'))",
		"a#1: boolean":                              "<a>",
		"a#1 AS c#8 AS d, e#9":                      "(as d, e (as c <a>))",
		"b#2L DESC NULLS LAST":                      "(order true false <b>)",
		"date_format(a#1, yyyy, Some(UTC))":         "(date_format <a> 'yyyy' 'Some(UTC)')",
		"HiveSimpleUDF#org.x.Up(s#3)":               "(HiveSimpleUDF#org.x.Up <s>)",
		"UDF:clean(s#3)":                            "(UDF:clean <s>)",
		"invoke(Parser(1).eval(s#3))":               "(invoke (eval (Parser '1') <s>))",

		// Date arithmetic has no brackets of its own.
		"(a#1 + INTERVAL '1-2' YEAR TO MONTH > b#2L)": "(> (+ <a> 'INTERVAL '1-2' YEAR TO MONTH') <b>)",
		"(b#2L <= a#1 + 1 months 2 days)":             "(<= <b> (+ <a> '1 months 2 days'))",
		"(a#1 + b#2L < s#3)":                          "(< (+ <a> <b>) <s>)",

		// The comma in a subquery's reference separates nothing.
		"f(ReusedSubquery Subquery subquery#9, [id=#3].avg(x), a#1)": "(f (.avg(x) {subquery#9}) <a>)",
		"dynamicpruningexpression(a#1 IN dynamicpruning#9)":          "(dynamicpruningexpression (in <a> {dynamicpruning#9}))",
		"a#1 IN (Subquery scalar-subquery#9, [id=#3],2)":             "(in <a> {scalar-subquery#9} '2')",
		"lambdafunction((lambda v#9 + a#1), lambda v#9, false)":      "(lambdafunction (+ *plan.Variable:lambda v#9 <a>) *plan.Variable:lambda v#9 'false')",

		"rank(a#1) windowspecdefinition(s#3, a#1 ASC NULLS FIRST, specifiedwindowframe(RowFrame, -1, currentrow$()))": "(over (rank <a>))(by <s>)(order (order false true <a>))",

		// Names are arbitrary.
		"f(x, y#4, weight (kg#5, é#7)":         "(f <x, y> <weight (kg> <é>)",
		"(sum(a#1)#6 / (count(1) + 1)#9L)":     "(/ <sum(a)> <(count(1) + 1)>)",
		"((a IS NULL)#9 AND total sum#10)":     "(AND <(a IS NULL)> <total sum>)",
		"(CASE WHEN (k > 1) THEN a END#9 > 0)": "(> <CASE WHEN (k > 1) THEN a END> '0')",

		// Literals are unquoted.
		"(s#3 = )":                            "(= <s> '')",
		"( = s#3)":                            "(= '' <s>)",
		"(s#3 = this AND that)":               "(= <s> 'this AND that')",
		"(a - b = s#3)":                       "(= 'a - b' <s>)",
		"(s#3 = NOT FOUND)":                   "(= <s> 'NOT FOUND')",
		"(s#3 = (none))":                      "(= <s> '(none)')",
		"(s#3 = order #3)":                    "(= <s> 'order #3')",
		"(s#3 = one\ntwo)":                    "(= <s> 'one\ntwo')",
		"((s#3 = :-)) AND isnull(a#1))":       "(AND (= <s> ':-)') (isnull <a>))",
		"(RLIKE(s#3, ^(a) AND isnull(a#1))":   "(AND (RLIKE <s> '^(a') (isnull <a>))",
		"split(s#3, ,, -1)":                   "(split <s> ',' '-1')",
		"regexp_replace(s#3, [a,(], , 1)":     "(regexp_replace <s> '[a,(]' '' '1')",
		"concat(s#3, ], [, a#1)":              "(concat <s> ']' '[' <a>)",
		"(s#3 IN (a,b)) OR isnull(a#1))":      "(OR (in <s> 'a' 'b)') (isnull <a>))",
		"f(map(keys: [a], values: [2]), a#1)": "(f (map 'keys: [a]' 'values: [2]') <a>)",

		"f(a#1, g{b#2L})": "(f <a> *plan.Opaque:g{b#2L})",
	} {
		t.Run(text, func(t *testing.T) {
			_, r := reader(text)
			assert.Equal(t, want, tree(r.Condition()))
		})
	}
}

func TestUnknownIDIsALiteralWhereAllColumnsAreKnown(t *testing.T) {
	_, r := reader("(s#3 = ticket#42)")
	r.Closed = true
	assert.Equal(t, "(= <s> 'ticket#42')", tree(r.Condition()))
}

func TestLists(t *testing.T) {
	for text, want := range map[string]string{
		"[]":                                 "(list)",
		"[a#1,b#2L]":                         "(list <a> <b>)",
		"[a#1 INSET 1, 2, isnull(s#3)]":      "(list (in <a> '1' '2') (isnull <s>))",
		"[a#1, ... 3 more fields]":           "(cut <a>)",
		"[a#1, concat(s#3, x":                "(cut <a>)",
		"[[1,2] AS v#8,  AS w#9], [a#1]":     "(list (as v '[1,2]') (as w ''))",
		"[concat(s#3, ], [) AS odd]#8, a#1]": "(list (as odd] (concat <s> ']' '[')) <a>)",
	} {
		_, r := reader(text)
		list, head := r.List(expr.Any), "cut"
		if list.Complete {
			head = "list"
		}
		assert.Equal(t, want, form(head, list.Items...), text)
	}
	_, r := reader("[Smith, John AS who#8]")
	assert.Equal(t, "(list (as who 'Smith, John'))", form("list", r.List(expr.Named).Items...))
}

func TestAggregateCalls(t *testing.T) {
	_, r := reader("[partial_count(distinct a#1) FILTER (WHERE (b#2L = 1)), merge_max(s#3), finalmerge_sum(merge sum#8)]")
	calls := r.List(expr.Aggregates).Items
	require.Len(t, calls, 3)
	count := calls[0].(*plan.Call)
	assert.Equal(t, []any{"count", plan.PhasePartial, true, "(= <b> '1')"}, []any{count.Name, count.Phase, count.Distinct, tree(count.Filter)})
	assert.Equal(t, plan.PhaseMerge, calls[1].(*plan.Call).Phase)
	assert.Equal(t, "(sum <sum>)", tree(calls[2]))
}

func TestColumns(t *testing.T) {
	_, r := reader("[corr(p#8, q#9)#10, n#7#11, #12, at#13-T600ms, k#X, k#X, A#1]")
	columns := r.Columns().Items
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	assert.Equal(t, []string{"corr(p, q)", "n#7", "", "at", "k", "k", "A"}, names)
	assert.True(t, columns[3].Watermark)
	assert.Negative(t, columns[4].ID)
	assert.Same(t, columns[4], columns[5])
	assert.Equal(t, 1, columns[6].ID)
}

func TestTypes(t *testing.T) {
	_, r := reader("struct<k:v:map<string,array<decimal(9,2)>>,x, y:interval day to second,c:varchar(8),u:vector>")
	fields := r.Type().Fields
	require.Len(t, fields.Items, 4)
	assert.True(t, fields.Complete)
	assert.Equal(t, []string{"k:v", "x, y"}, []string{fields.Items[0].Name, fields.Items[1].Name})
	assert.Equal(t, &plan.DataType{Kind: plan.TypeDecimal, Text: "decimal(9,2)", Precision: 9, Scale: 2}, fields.Items[0].Type.Element.Element)
	assert.Equal(t, []plan.TypeKind{plan.TypeInterval, plan.TypeString, plan.TypeOther},
		[]plan.TypeKind{fields.Items[1].Type.Kind, fields.Items[2].Type.Kind, fields.Items[3].Type.Kind})
}

func filterTree(f *plan.SourceFilter) string {
	parts := []string{string(f.Op)}
	if f.Column != "" {
		parts = append(parts, "<"+f.Column+">")
	}
	for _, value := range f.Values {
		parts = append(parts, "'"+value+"'")
	}
	for _, operand := range f.Operands {
		parts = append(parts, filterTree(operand))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestSourceFilters(t *testing.T) {
	for text, want := range map[string]string{
		"*EqualTo(s,)":                                     "(EqualTo <s> '')",
		"EqualTo(x, y,a), b)":                              "(EqualTo <x, y> 'a), b')",
		"In(`a.b`.c, [1,10])":                              "(In <a.b.c> '1' '10')",
		"Or(Not(StringStartsWith(s,[)))),IsNull(a))":       "(Or (Not (StringStartsWith <s> '[))')) (IsNull <a>))",
		"CollatedEqualTo(s,x,StringType(UTF8_LCASE))":      "(EqualTo <s> 'x')",
		"(K > 1) OR (S IN ('a, b', 'c''d') AND K IS NULL)": "(Or (GreaterThan <K> '1') (And (In <S> 'a, b' 'c'd') (IsNull <K>)))",
		`S LIKE 'a%' ESCAPE '\'`:                           "(StringStartsWith <S> 'a')",
		"k NOT IN (1, 2)":                                  "(Not (In <k> '1' '2'))",
		"(ABS(K) + 1) > 2":                                 "(Expression <K>)",
	} {
		_, r := reader("[" + text + ", IsNull(z)]")
		list := r.Filters()
		require.Len(t, list.Items, 2, text)
		assert.True(t, list.Complete, text)
		assert.Equal(t, want, filterTree(list.Items[0]), text)
		assert.Equal(t, text, list.Items[0].Text)
	}
}

// However awkward its literals, a conjunction keeps each of its columns, in order.
func TestColumnsSurviveAnyLiteral(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "9", " ", ",", ", ", "(", ")", "[", "]", " AND ", " AS ", "'", "#", "-", " END", "\n", "é"}
	literal := func() (text string) {
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	opaque := 0
	const runs = 3000
	for range runs {
		text := fmt.Sprintf("(((a#1 = %s) AND Contains(s#3, %s)) AND b#2L IN (%s,2))", literal(), literal(), literal())
		scope, r := reader(text)
		r.Closed = true
		e := r.Condition()
		var names []string
		for a := range plan.Find[*plan.Attribute](e) {
			names = append(names, a.Column.Name)
		}
		require.Equal(t, []string{"a", "s", "b"}, names, text)
		require.Equal(t, text, e.String())
		opaque += len(scope.Log.Opaque)
	}
	assert.Less(t, opaque, runs/25)
}
