package expr

import (
	"strings"

	"github.com/sparkplan/sparkplan/plan"
)

// labelled reads an expression with the aliases or sort direction that may follow it.
func (r *Reader) labelled(stop stops) plan.Expr {
	start := r.at
	e := r.expr(stop | atLabel)
	for e != nil && r.peek() == ' ' {
		switch {
		case r.Take(" AS "):
			c := r.aliasName(stop)
			if c == nil {
				return nil
			}
			e = &plan.Alias{Span: r.span(start), Value: e, Column: c}
		case r.Take(" ASC"):
			nullsFirst := r.Take(" NULLS FIRST") || !r.Take(" NULLS LAST")
			return &plan.SortOrder{Span: r.span(start), Value: e, NullsFirst: nullsFirst}
		case r.Take(" DESC"):
			nullsFirst := !r.Take(" NULLS LAST") && r.Take(" NULLS FIRST")
			return &plan.SortOrder{Span: r.span(start), Value: e, Descending: true, NullsFirst: nullsFirst}
		default:
			return e
		}
	}
	return e
}

// aliasName reads what follows " AS ". Databricks gives a partial aggregate a
// name for each buffer, "(sum#1, count#2L)", of which the first stands for all.
func (r *Reader) aliasName(stop stops) *plan.Column {
	if r.shape != Aggregates || !r.takeByte('(') {
		return r.name(stop.afterSyntax() | atLabel)
	}
	first := r.name(atComma | atRound)
	for first != nil && r.takeComma() {
		r.name(atComma | atRound)
	}
	if !r.takeByte(')') {
		return nil
	}
	return first
}

// expr reads an expression that ends at one of stop. Whatever has no syntax that
// ends there is free text. It returns nil if that fails too.
func (r *Reader) expr(stop stops) plan.Expr {
	if !r.descend() {
		return nil
	}
	s := r.scope
	start, columns, stack := r.at, len(s.defined), len(s.exprStack)
	ending := r.chosenEnding(start)
	var e plan.Expr
	if ending == 0 {
		e = r.primary(stop)
		if e != nil {
			e = r.postfix(start, e, stop)
		}
	}
	if e == nil || !r.stopsAt(r.at, stop.afterSyntax()) {
		r.furthest = max(r.furthest, r.at)
		r.at, s.exprStack = start, s.exprStack[:stack]
		s.dropColumns(columns)
		e = r.freeText(stop, ending)
	}
	r.depth--
	return e
}

// pivotPrefix starts the name of a pivot's array, which has an " AS " in it and
// which simple mode never lists: "__pivot_sum(a) AS `sum(a)`#7".
const pivotPrefix = "__pivot_"

// primary reads a form that its first characters announce.
func (r *Reader) primary(stop stops) plan.Expr {
	start := r.at
	if c := r.oddNameAt(start); c != nil {
		r.at += len(c.Text)
		return r.attribute(start, c)
	}
	end := skipWord(r.text, start)
	if r.peek() == '_' && r.At(pivotPrefix) {
		if c := r.name(stop.afterSyntax() | atIndex); c != nil {
			return r.attribute(start, c)
		}
	}
	if end == start {
		return r.symbolic(stop)
	}
	if end == len(r.text) {
		return nil
	}
	switch word := r.text[start:end]; r.text[end] {
	case '#':
		return r.reference(word, stop)
	case '(':
		r.at = end + 1
		return r.named(start, r.call(start, word), stop)
	case ':':
		if open := skipWord(r.text, end+1); word == "UDF" &&
			strings.HasPrefix(r.text[open:], "(") { // Spark 2: UDF:name(a#1)
			r.at = open + 1
			return r.named(start, r.call(start, r.text[start:open]), stop)
		}
	case '[':
		if word == "input" {
			r.at = r.skip(end)
			return &plan.Variable{Span: r.span(start)}
		}
	case ' ':
		return r.keyword(word, stop)
	}
	return nil
}

// symbolic reads the forms that start with no letter.
func (r *Reader) symbolic(stop stops) plan.Expr {
	start := r.at
	switch r.peek() {
	case '(':
		return r.named(start, r.operation(), stop)
	case '-', '~':
		r.at++
		return r.unary(start, plan.Op(r.text[start:r.at]), stop)
	case '#':
		return r.reference("", stop)
	case '<':
		if r.Take(lambda + "(") {
			return r.named(start, r.call(start, lambda), stop)
		}
	}
	return nil
}

func (r *Reader) keyword(word string, stop stops) plan.Expr {
	start := r.at
	r.at += len(word) + 1
	switch word {
	case "NOT":
		return r.unary(start, plan.Not, stop)
	case "CASE":
		r.at--
		return r.named(start, r.caseWhen(start), stop)
	case "if":
		return r.ifElse(start, stop)
	case "lambda":
		if x, ok := suffixAt(r.text, skipWord(r.text, r.at)); ok {
			r.at = x.end
			return &plan.Variable{Span: r.span(start)}
		}
	case "Subquery", "ReusedSubquery":
		r.Take("Subquery ")
		return r.subquery(start)
	}
	r.at = start
	return nil
}
