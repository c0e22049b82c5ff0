package expr

import "github.com/sparkplan/sparkplan/plan"

// A columnIndex finds a column by its id. Every mention of a column is looked up, and a plan's ids lie close
// together, so nearly all have a slot of their own and need no hashing.
type columnIndex struct {
	slots [1024]*plan.Column
	// others holds the columns whose slot was taken.
	others map[int]*plan.Column
}

func (x *columnIndex) slot(id int) **plan.Column { return &x.slots[uint(id)%uint(len(x.slots))] }

// get returns nil for an unknown id.
func (x *columnIndex) get(id int) *plan.Column {
	if c := *x.slot(id); c == nil || c.ID == id {
		return c
	}
	return x.others[id]
}

// add takes a column with a new id.
func (x *columnIndex) add(c *plan.Column) {
	if slot := x.slot(c.ID); *slot == nil {
		*slot = c
		return
	}
	if x.others == nil {
		x.others = map[int]*plan.Column{}
	}
	x.others[c.ID] = c
}

// remove takes out the latest column. An earlier one may hold the slot that leads to others.
func (x *columnIndex) remove(c *plan.Column) {
	if slot := x.slot(c.ID); *slot == c {
		*slot = nil
	} else {
		delete(x.others, c.ID)
	}
}
