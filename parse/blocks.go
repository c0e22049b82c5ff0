package parse

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/grammar"
	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/plan"
)

// details is an operator's block, and what has been made of it.
type details struct {
	*grammar.Block
	// cache is the id of the InMemoryRelation whose plan the block may belong to, or 0.
	cache int
	// node is the index of the operator's first occurrence.
	node plan.Maybe[int]
}

// blocks finds the block of an operator id. An id has one for the whole plan,
// wherever the operator is printed again. Only Spark 3.0 uses an id twice: it
// numbers a cached plan, and then goes on as if it had not.
type blocks struct {
	list []details
	// byID holds indexes into list. It is nil where the ids are 1, 2, 3 and so on.
	byID map[int][]int
}

// index lists a plan's blocks, and places their fields in the user's input.
func (b *blocks) index(p *grammar.PhysicalPlan, in *input) {
	inOrder := true
	for body := range p.Bodies() {
		for i := range body.Blocks.List {
			block := &body.Blocks.List[i]
			for j := range block.Fields {
				pos := &block.Fields[j].Pos
				*pos = in.locate(pos.Line, pos.Column)
			}
			b.list = append(b.list, details{Block: block})
			inOrder = inOrder && block.ID == len(b.list)
		}
	}
	if !inOrder {
		b.indexByID()
	}
}

func (b *blocks) indexByID() {
	const maxUses = 16 // keeps look-ups constant in a text that repeats an id without end
	b.byID = make(map[int][]int, len(b.list))
	cache, previous := 0, 0
	for i := range b.list {
		d := &b.list[i]
		if d.ID <= previous {
			cache = 0
		}
		d.cache, previous = cache, d.ID
		if strings.HasPrefix(d.Name, "InMemoryRelation") {
			cache = d.ID
		}
		if uses := b.byID[d.ID]; len(uses) < maxUses {
			b.byID[d.ID] = append(uses, i)
		}
	}
}

// find returns the block of an operator in the given cached plan, or in none if
// cache is 0. It returns nil if no block has both its id and its kind.
func (b *blocks) find(id int, name string, t operator.Type, cache int) *details {
	if b.byID == nil {
		if id >= 1 && id <= len(b.list) && b.list[id-1].describes(name, t) {
			return &b.list[id-1]
		}
		return nil
	}
	var best *details
	for _, i := range b.byID[id] {
		if d := &b.list[i]; d.describes(name, t) && (best == nil || d.fit(cache) > best.fit(cache)) {
			best = d
		}
	}
	// Auron prints the stock scan's block, under the stock scan's id, in place of its own.
	if next := b.byID[id+1]; best == nil && t.Engine == plan.Auron && len(next) > 0 && next[0] > 0 &&
		b.list[next[0]-1].describes(name, t) {
		best = &b.list[next[0]-1]
	}
	return best
}

func (d *details) fit(cache int) int {
	switch {
	case d.cache == cache:
		return 2
	case d.cache != 0 && cache != 0:
		return 1
	}
	return 0
}

// describes checks the heading's name. Some vendors keep the stock name there.
func (d *details) describes(name string, t operator.Type) bool {
	return operator.FirstWord(d.Name) == name || t.Known() && operator.Lookup(d.Name).Kind == t.Kind
}
