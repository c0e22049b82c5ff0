package expr

import (
	"strings"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/plan"
)

// Columns reads a list of columns in square brackets. It is unknown if none comes next.
func (r *Reader) Columns() plan.List[*plan.Column] {
	if !r.takeByte('[') {
		return plan.List[*plan.Column]{}
	}
	s, complete := r.scope, true
	s.columnStack = s.columnStack[:0]
	for !r.takeByte(']') {
		if r.takeElision() {
			complete = false
			continue
		}
		c := r.name(atAnyComma | atSquare)
		if c == nil {
			r.unclosed()
			complete = false
			break
		}
		s.columnStack = append(s.columnStack, c)
		r.takeComma()
	}
	r.takeComma()
	return plan.List[*plan.Column]{Items: lists.Clone(s.columnStack), Complete: complete}
}

// AtColumns reports whether a list of columns or expressions comes next, and
// not one of names or options.
func (r *Reader) AtColumns() bool {
	if !r.At("[") || r.At("[id=#") {
		return false
	}
	if r.oddNameAt(r.at+1) != nil {
		return true
	}
	for i := r.at; i < len(r.text) && r.budget > 0 && !strings.HasPrefix(r.text[i:], "], "); i++ {
		if _, isID := suffixAt(r.text, i); isID {
			return true
		}
		r.budget--
	}
	return false
}

// Column reads one column, with the type that Spark prints after a single one. It
// returns nil if none comes next.
func (r *Reader) Column() *plan.Column {
	c := r.name(atComma | atColon | atRound | atEnd)
	if c != nil && r.Take(": ") {
		r.Raw()
	}
	r.takeComma()
	return c
}

// name reads a column's name where nothing else may stand. Generated names
// hold ids of their own, as in "corr(a#1, b#2)#3", so the name runs to the first
// id outside round brackets. Failing that, as in "weight (kg#4", it runs to
// the first id that no other column has.
func (r *Reader) name(stop stops) *plan.Column {
	start := r.at
	if c := r.oddNameAt(start); c != nil && r.stopsAt(start+len(c.Text), stop) {
		r.at += len(c.Text)
		return c
	}
	var fallback suffix
	open, i := 0, skipWord(r.text, start)
	for ; i < len(r.text) && i-start < r.budget; i++ {
		switch r.text[i] {
		case '(':
			open++
		case ')':
			open--
		case '#':
			x, ok := suffixAt(r.text, i)
			if !ok || !r.stopsAt(x.end, stop) {
				continue
			}
			if open <= 0 {
				return r.column(start, x)
			}
			if fallback.end == 0 && r.scope.byID.get(x.id) == nil {
				fallback = x
			}
		}
	}
	r.budget -= i - start
	if fallback.end == 0 {
		return nil
	}
	return r.column(start, fallback)
}

// column reads up to x's end as a column, known or new.
func (r *Reader) column(start int, x suffix) *plan.Column {
	r.at = x.end
	if c := r.scope.lookup(r.text[start:x.end], x.id); c != nil {
		return c
	}
	return r.scope.define(r.text, start, x)
}
