package expr

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// reference reads what starts with "word#": most often a column.
func (r *Reader) reference(word string, stop stops) plan.Expr {
	start := r.at
	x, ok := suffixAt(r.text, start+len(word))
	if !ok {
		// A Hive function: HiveSimpleUDF#org.example.Upper(a#1).
		if end := skipWord(r.text, start+len(word)+1); strings.HasPrefix(word, "Hive") &&
			strings.HasPrefix(r.text[end:], "(") {
			r.at = end + 1
			return r.named(start, r.call(start, r.text[start:end]), stop)
		}
		return nil
	}
	if word == "dynamicpruning" {
		return r.subquery(start)
	}
	return r.nameEndingAt(start, r.lastSuffix(x), stop)
}

// lastSuffix skips to the last id of a name such as "n#7#84".
func (r *Reader) lastSuffix(x suffix) suffix {
	for x.end < len(r.text) && r.text[x.end] == '#' {
		next, ok := suffixAt(r.text, x.end)
		if !ok {
			break
		}
		x = next
	}
	return x
}

// nameEndingAt reads up to x's end as a column. A new one might be a literal instead.
func (r *Reader) nameEndingAt(start int, x suffix, stop stops) plan.Expr {
	c := r.scope.lookup(r.text[start:x.end], x.id)
	if c == nil {
		first := r.scope.byID.get(x.id)
		if respelled := first != nil && strings.EqualFold(first.Name, r.text[start:x.start]); !respelled {
			if r.onlyLiteralFits(stop) {
				return nil
			}
			r.scope.trail = append(r.scope.trail, start)
		}
		c = r.scope.define(r.text, start, x)
	}
	r.at = x.end
	return r.attribute(start, c)
}

// named turns e into a column if an id follows it, since generated names look like expressions.
func (r *Reader) named(start int, e plan.Expr, stop stops) plan.Expr {
	if e == nil || r.peek() != '#' {
		return e
	}
	x, ok := suffixAt(r.text, r.at)
	if !ok {
		return e
	}
	last := r.lastSuffix(x)
	if call, isCall := e.(*plan.Call); isCall && last == x && r.callsPython(start, call, x) {
		r.at = x.end
		call.Span, call.Python, call.ResultID = r.span(start), true, max(x.id, 0)
		return call
	}
	return r.nameEndingAt(start, last, stop&^mayBeLiteral)
}

// callsPython tells the UDF call "f(a#1)#2" from the column "sum(a)#2", which
// simple mode may never have listed.
func (r *Reader) callsPython(start int, call *plan.Call, x suffix) bool {
	if r.shape != UDFs {
		return false
	}
	if r.depth == 1 {
		return true
	}
	return r.scope.lookup(r.text[start:x.end], x.id) == nil && (len(call.Args) == 0 || strings.Contains(call.Text, "#"))
}

// subquery reads a subquery's name, and the ", [id=#7]" that belongs to it.
func (r *Reader) subquery(start int) plan.Expr {
	name := SubqueryName(r.Rest())
	if name == "" {
		return nil
	}
	r.at += len(name)
	if r.At(", [id=#") {
		r.at = r.skip(r.at + len(", "))
	}
	ref := &plan.SubqueryRef{Span: r.span(start), Name: name, Pruning: strings.HasPrefix(name, "dynamicpruning")}
	r.scope.Log.Subqueries = append(r.scope.Log.Subqueries, ref)
	return ref
}

// SubqueryName returns the name that text starts with, such as "scalar-subquery#7", or "".
func SubqueryName(text string) string {
	start := prefixLen(text, "scalar-")
	if !strings.HasPrefix(text[start:], "subquery") && !strings.HasPrefix(text, "dynamicpruning") {
		return ""
	}
	end := start
	for end < len(text) && syntax.IsAlphanumeric(text[end]) {
		end++
	}
	if x, ok := suffixAt(text, end); ok {
		end = x.end
	}
	return text[:end]
}
