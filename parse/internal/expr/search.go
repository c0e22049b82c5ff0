package expr

import (
	"slices"

	"github.com/sparkplan/sparkplan/plan"
)

// Rereading and looking ahead spend the budget, a unit for each byte, so that no value
// takes more than linear time. Ordinary text needs under three units a byte.
const (
	budgetPerByte = 48
	baseBudget    = 1 << 14
)

// The search reconsiders this many literals before a failure, and this many
// endings for each.
const (
	literalsToRetry = 3
	endingsToTry    = 6
)

// search is the state of the hunt for a reading of one top-level expression.
type search struct {
	budget int
	// choices overrides the ending of some literals.
	choices []choice
	// furthest is how far the current reading got.
	furthest int
	// lenient lets text with columns in it pass as opaque, and sawOpaque says it did.
	lenient, sawOpaque bool
}

// choice makes the text at an offset a literal that runs to its n-th possible ending.
type choice struct {
	offset, ending int
}

// item reads a top-level expression: the plain way, else with other endings
// for its literals, else with opaque parts. It returns nil if all fail.
func (r *Reader) item(shape Shape, stop stops) plan.Expr {
	r.shape, r.choices, r.lenient = shape, r.choices[:0], false
	e := r.attempt(stop)
	if e == nil && !r.Cut {
		e = r.retry(stop)
		if e == nil {
			r.choices, r.lenient = r.choices[:0], true
			e = r.attempt(stop)
		}
	}
	if e != nil {
		r.record(e, r.sawOpaque)
	}
	return e
}

// attempt makes one reading, and leaves no trace if it fails.
func (r *Reader) attempt(stop stops) plan.Expr {
	s := r.scope
	start, columns, stack, elided := r.at, len(s.defined), len(s.exprStack), len(s.Log.Elided)
	s.trail, r.furthest, r.sawOpaque = s.trail[:0], start, false
	if e := r.labelled(stop); e != nil && r.fits(e) && r.endsItem(stop) {
		return e
	}
	r.furthest = max(r.furthest, r.at)
	r.budget -= r.furthest - start + 1
	r.at, s.exprStack, s.Log.Elided = start, s.exprStack[:stack], s.Log.Elided[:elided]
	s.dropColumns(columns)
	return nil
}

func (r *Reader) fits(e plan.Expr) bool {
	if r.shape != Named || r.lenient {
		return true
	}
	switch e.(type) {
	case *plan.Attribute, *plan.Alias:
		return true
	}
	return false
}

// endsItem checks that a closing bracket really closes the list, and is not part of a literal.
func (r *Reader) endsItem(stop stops) bool {
	if !r.stopsAt(r.at, stop.afterSyntax()) {
		return false
	}
	if !isCloser(r.peek()) || r.at+1 == len(r.text) {
		return true
	}
	next := r.text[r.at+1]
	return next == ',' || next == ' ' || isCloser(next)
}

// retry climbs towards a reading: it lengthens one literal near the failure at
// a time, and keeps the change that gets furthest.
func (r *Reader) retry(stop stops) plan.Expr {
	for r.budget > 0 {
		trail := r.scope.trail
		suspects := slices.Clone(trail[max(0, len(trail)-literalsToRetry):])
		best, bestReach := choice{}, r.furthest
		for _, offset := range slices.Backward(suspects) {
			for ending := 1; ending <= endingsToTry && r.budget > 0; ending++ {
				r.choices = append(r.choices, choice{offset, ending})
				if e := r.attempt(stop); e != nil {
					return e
				}
				if r.furthest > bestReach {
					best, bestReach = choice{offset, ending}, r.furthest
				}
				r.choices = r.choices[:len(r.choices)-1]
			}
		}
		if best.ending == 0 {
			break
		}
		r.choices = append(r.choices, best)
		r.attempt(stop) // lays the trail up to the new failure
	}
	return nil
}

// chosenEnding returns the ending chosen for the text at offset, or 0.
func (r *Reader) chosenEnding(offset int) int {
	for i := len(r.choices) - 1; i >= 0; i-- {
		if r.choices[i].offset == offset {
			return r.choices[i].ending
		}
	}
	return 0
}
