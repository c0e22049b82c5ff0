package plan

import "iter"

// All yields each operator of type T that runs in the plan, parents first.
// T may be an operator's pointer type or a family such as [Join].
func All[T Node](p *Plan) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, n := range candidates[T](p) {
			if match, ok := n.(T); ok && !yield(match) {
				return
			}
		}
	}
}

// families lists the operators of each interface, since asserting one on every operator is slow.
type families struct{ joins, python, windowed []Node }

type pythonAndWindowed interface {
	Python
	Windowed
}

func (f *families) add(n Node) {
	switch n.(type) {
	case Join:
		f.joins = append(f.joins, n)
	case pythonAndWindowed:
		f.python, f.windowed = append(f.python, n), append(f.windowed, n)
	case Python:
		f.python = append(f.python, n)
	case Windowed:
		f.windowed = append(f.windowed, n)
	}
}

// candidates returns the operators that may be of type T.
func candidates[T Node](p *Plan) []Node {
	switch any((*T)(nil)).(type) {
	case *Join:
		return p.families.joins
	case *Python:
		return p.families.python
	case *Windowed:
		return p.families.windowed
	}
	return p.Nodes
}

// First returns the first operator of type T that runs in the plan.
func First[T Node](p *Plan) (first T, found bool) {
	for first = range All[T](p) {
		return first, true
	}
	return first, false
}

// Walk yields root and its physical inputs, parents first. It does not enter
// subqueries, cached plans, initial plans or the targets of reused exchanges.
func Walk(root Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if root != nil {
			walk(root, yield)
		}
	}
}

func walk(n Node, yield func(Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Op().Children {
		if !walk(child, yield) {
			return false
		}
	}
	return true
}

// Ancestors yields the operators above n, nearest first.
func Ancestors(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for above := n.Op().Parent; above != nil && yield(above); {
			above = above.Op().Parent
		}
	}
}

// Inspect calls visit for e and, while visit returns true, for its operands,
// parents first. A nil expression is skipped.
func Inspect(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Alias:
		Inspect(e.Value, visit)
	case *Unary:
		Inspect(e.Operand, visit)
	case *Binary:
		Inspect(e.Left, visit)
		Inspect(e.Right, visit)
	case *Call:
		inspectAll(e.Args, visit)
		Inspect(e.Filter, visit)
	case *Cast:
		Inspect(e.Value, visit)
	case *In:
		Inspect(e.Value, visit)
		inspectAll(e.List.Items, visit)
	case *Case:
		for _, branch := range e.Branches {
			Inspect(branch.When, visit)
			Inspect(branch.Then, visit)
		}
		Inspect(e.Else, visit)
	case *Extract:
		Inspect(e.Value, visit)
		Inspect(e.Key, visit)
	case *SortOrder:
		Inspect(e.Value, visit)
	case *WindowCall:
		Inspect(e.Function, visit)
		inspectAll(e.PartitionBy, visit)
		inspectAll(e.OrderBy, visit)
	case *Opaque:
		inspectAll(e.Attributes, visit)
	}
}

func inspectAll(list []Expr, visit func(Expr) bool) {
	for _, e := range list {
		Inspect(e, visit)
	}
}

// Find yields each part of e that has type T, parents first.
func Find[T Expr](e Expr) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := true
		Inspect(e, func(part Expr) bool {
			if match, ok := part.(T); ok && more {
				more = yield(match)
			}
			return more
		})
	}
}
