package expr

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// sqlFilter reads a V2 predicate such as "(K > 1) OR (S IN ('a', 'b'))". Unlike
// Spark's other forms, it quotes its strings.
func (r *Reader) sqlFilter() *plan.SourceFilter { return r.sqlChain(plan.FilterOr) }

// sqlChain reads operands joined by OR, or by AND, which binds more tightly.
func (r *Reader) sqlChain(op plan.FilterOp) *plan.SourceFilter {
	start, word := r.at, " AND "
	operand := r.sqlOperand
	if op == plan.FilterOr {
		word, operand = " OR ", func() *plan.SourceFilter { return r.sqlChain(plan.FilterAnd) }
	}
	var operands []*plan.SourceFilter
	for more := true; more; more = r.Take(word) {
		f := operand()
		if f == nil {
			return nil
		}
		operands = append(operands, f)
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return &plan.SourceFilter{Span: r.span(start), Op: op, Operands: operands}
}

func (r *Reader) sqlOperand() *plan.SourceFilter {
	if !r.descend() {
		return nil
	}
	defer func() { r.depth-- }()
	start := r.at
	if r.Take("NOT ") {
		operand := r.sqlOperand()
		if operand == nil {
			return nil
		}
		return &plan.SourceFilter{Span: r.span(start), Op: plan.FilterNot, Operands: []*plan.SourceFilter{operand}}
	}
	if r.takeByte('(') {
		if f := r.sqlFilter(); f != nil && r.takeByte(')') && r.endsSQLTest() {
			return f
		}
		r.at = start // the bracket groups arithmetic
	}
	for open := 0; !r.Done() && (open > 0 || !r.endsSQLTest()); r.budget-- {
		open += OpenBrackets(r.text[r.at : r.at+1])
		r.at = skipQuoted(r.text, r.at)
	}
	if r.at == start {
		return nil
	}
	return sqlTest(r.span(start))
}

func (r *Reader) endsSQLTest() bool {
	return r.Done() || r.peek() == ')' || r.At(", ") || r.At(" AND ") || r.At(" OR ")
}

// skipQuoted returns the offset after the byte at i, or after the string or name that it opens.
func skipQuoted(text string, i int) int {
	if quote := text[i]; quote == '\'' || quote == '"' || quote == '`' {
		if end := strings.IndexByte(text[i+1:], quote); end >= 0 {
			return i + end + 2
		}
	}
	return i + 1
}

// sqlTest classifies one test by what follows its column.
func sqlTest(span plan.Span) *plan.SourceFilter {
	f := &plan.SourceFilter{Span: span, Op: plan.FilterExpression}
	start, end := firstSQLColumn(span.Text)
	f.Column = unquoteName(span.Text[start:end])
	rest := span.Text[end:]
	if start > 0 {
		return f
	}
	if negated, ok := strings.CutPrefix(rest, " NOT"); ok {
		f.Op, f.Values = sqlComparison(negated)
		return &plan.SourceFilter{Span: span, Op: plan.FilterNot, Operands: []*plan.SourceFilter{f}}
	}
	f.Op, f.Values = sqlComparison(rest)
	return f
}

func sqlComparison(text string) (plan.FilterOp, []string) {
	word, value, _ := strings.Cut(strings.TrimPrefix(text, " "), " ")
	switch word {
	case "IS":
		if value == "NULL" {
			return plan.FilterIsNull, nil
		}
		if value == "NOT NULL" {
			return plan.FilterIsNotNull, nil
		}
	case "IN":
		return plan.FilterIn, sqlValues(strings.TrimSuffix(strings.TrimPrefix(value, "("), ")"))
	case "LIKE":
		return sqlLike(value)
	}
	if op := comparisonFilter(plan.Op(word)); op != "" {
		return op, []string{unquoteString(value)}
	}
	return plan.FilterExpression, nil
}

func sqlLike(value string) (plan.FilterOp, []string) {
	quoted, _, _ := strings.Cut(value, " ESCAPE ")
	pattern, anyStart := strings.CutPrefix(unquoteString(quoted), "%")
	pattern, anyEnd := strings.CutSuffix(pattern, "%")
	switch {
	case anyStart && anyEnd:
		return plan.FilterContains, []string{pattern}
	case anyStart:
		return plan.FilterEndsWith, []string{pattern}
	case anyEnd:
		return plan.FilterStartsWith, []string{pattern}
	}
	return plan.FilterExpression, nil
}

func sqlValues(list string) []string {
	var values []string
	start := 0
	for i := 0; i < len(list); i = skipQuoted(list, i) {
		if list[i] == ',' {
			values = append(values, unquoteString(strings.TrimSpace(list[start:i])))
			start = i + 1
		}
	}
	return append(values, unquoteString(strings.TrimSpace(list[start:])))
}

func unquoteString(value string) string {
	if len(value) < 2 || value[0] != '\'' || value[len(value)-1] != '\'' {
		return value
	}
	return strings.ReplaceAll(value[1:len(value)-1], "''", "'")
}

// firstSQLColumn finds the first word that is no function, number or string.
func firstSQLColumn(text string) (start, end int) {
	for start < len(text) {
		end = start
		for end < len(text) && isWord(text[end]) {
			end = skipQuoted(text, end)
		}
		if end > start && !syntax.IsDigit(text[start]) && !strings.HasPrefix(text[end:], "(") {
			return start, end
		}
		start = max(end, skipQuoted(text, start))
	}
	return 0, 0
}
