package plan

import "slices"

// Link works out the fields that follow from Root and Detached: each operator's Parent and Index,
// each subquery's Host and Reuses, and the plan's Nodes, NodeCount, Subqueries and Streaming. It is
// for readers of plans, whose trees are whole and share no operator. For any other tree, use [New].
func (p *Plan) Link() {
	l := linker{plan: p, all: make([]Node, 0, p.NodeCount), queue: append([]Node{p.Root}, p.Detached...)}
	p.Nodes, p.Subqueries, p.families = nil, nil, families{}
	l.drain(true)
	running := len(l.all)
	l.queue = l.idle
	l.drain(false)
	p.Nodes, p.NodeCount = l.all[:running:running], len(l.all)
	if len(l.readers) > 0 {
		l.breakCycles()
	}
}

type linker struct {
	plan *Plan
	// all holds the operators by Index. Those that run come first.
	all []Node
	// queue holds the trees still to add, and idle those that are printed but do not run.
	queue, idle []Node
	// computed holds the first subquery of each name that has a plan.
	computed map[string]*Subquery
	// readers holds the operators that have a subquery, or reuse a tree.
	readers []Node
}

func (l *linker) drain(runs bool) {
	for len(l.queue) > 0 {
		root := l.queue[0]
		l.queue = l.queue[1:]
		if root != nil && !l.added(root) {
			l.add(root, nil, runs)
		}
	}
	for _, s := range l.plan.Subqueries {
		if first := l.computed[s.Name]; runs && first != nil && first != s {
			s.Reuses = first
		}
	}
}

func (l *linker) added(n Node) bool {
	index := n.Op().Index
	return index >= 0 && index < len(l.all) && l.all[index] == n
}

func (l *linker) add(n, parent Node, runs bool) {
	op := n.Op()
	op.node, op.Parent, op.Index = n, parent, len(l.all)
	l.all = append(l.all, n)
	if runs {
		l.plan.Streaming = l.plan.Streaming || has(n, isStreaming)
		l.plan.families.add(n)
	}
	if len(op.Subqueries) > 0 || Reused(n) != nil {
		l.readers = append(l.readers, n)
	}
	for _, s := range op.Subqueries {
		s.Host = n
		l.enqueue(s.Root, runs && l.addSubquery(s), runs)
	}
	switch n := n.(type) {
	case *InMemoryTableScan:
		l.enqueue(n.Cached, true, runs)
	case *AdaptiveSparkPlan:
		l.enqueue(n.Initial, false, runs)
	case Join:
		if n.Spec().BuildSide.Other() == NoSide {
			n.Spec().BuildSide = NoSide // any other word names no input
		}
	}
	for _, inner := range op.Inner {
		// A command's result has been computed, but the command is what the user asked about.
		l.enqueue(inner, op.Kind == KindCommandResult, runs)
	}
	for _, child := range op.Children {
		l.add(child, n, runs)
	}
}

func (l *linker) enqueue(root Node, runs, hostRuns bool) {
	if hostRuns && !runs {
		l.idle = append(l.idle, root)
	} else {
		l.queue = append(l.queue, root)
	}
}

// addSubquery reports whether s is the one of its name that Spark runs.
func (l *linker) addSubquery(s *Subquery) bool {
	l.plan.Subqueries = append(l.plan.Subqueries, s)
	if s.Root == nil || s.Reuses != nil || l.computed[s.Name] != nil {
		return false
	}
	if l.computed == nil {
		l.computed = map[string]*Subquery{}
	}
	if s.Name != "" {
		l.computed[s.Name] = s
	}
	return true
}

// breakCycles drops the links that would make an operator its own input, or that lead out of the
// plan. Only edited text has them, but they would hang whoever follows links.
func (l *linker) breakCycles() {
	const visiting, visited = 1, 2
	state := make([]uint8, len(l.all))
	// visit returns false if n is being visited, or leads to such a node with no link to cut on the way.
	var visit func(n Node) bool
	visit = func(n Node) bool {
		if n == nil || !l.added(n) {
			return n == nil
		}
		op := n.Op()
		if state[op.Index] != 0 {
			return state[op.Index] == visited
		}
		state[op.Index] = visiting
		if slices.ContainsFunc(op.Children, func(child Node) bool { return !visit(child) }) {
			state[op.Index] = 0
			return false
		}
		if link := reusedLink(n); link != nil && !visit(*link) {
			*link = nil
		}
		for _, s := range op.Subqueries {
			if s.Reuses != nil && !visit(s.Reuses.Root) {
				s.Reuses = nil
			}
			if !visit(s.Root) {
				s.Root = nil
			}
		}
		state[op.Index] = visited
		return true
	}
	for _, n := range l.readers {
		visit(n)
	}
}
