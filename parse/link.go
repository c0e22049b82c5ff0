package parse

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/sparkplan/sparkplan/plan"
)

// link ties together what the text prints apart.
func (b *builder) link() {
	for _, n := range b.broadcastJoins {
		uncoverBroadcast(n)
	}
	if len(b.hosted) > 0 || len(b.reuses) > 0 || b.hasCache {
		t := treeQueue{builder: b, roots: append([]plan.Node{b.plan.Root}, b.plan.Detached...)}
		t.visitAll()
		b.linkReuses(t.exchanges)
	}
	for _, n := range b.broadcastJoins {
		completeBroadcastJoin(n)
	}
	b.plan.NodeCount = len(b.nodes)
	b.plan.Link()
	b.noteMissingDetails()
	slices.SortStableFunc(b.plan.Warnings, func(a, b plan.Warning) int { return a.Line - b.Line })
}

// A treeQueue visits the trees that run. Formatted mode may print an operator several times, and
// the one that runs is the host of its subqueries and the target of its reuses.
type treeQueue struct {
	*builder
	roots []plan.Node
	// exchanges lists the reused exchanges, and the operators that one may name.
	exchanges []plan.Node
	// computed holds the names of the subqueries whose plan has been queued.
	computed map[string]bool
	caches   map[uint64]plan.Node
}

func (t *treeQueue) visitAll() {
	t.computed, t.caches = map[string]bool{}, map[uint64]plan.Node{}
	for len(t.roots) > 0 {
		root := t.roots[0]
		t.roots = t.roots[1:]
		for n := range plan.Walk(root) {
			t.visit(n)
		}
		if len(t.roots) == 0 {
			t.hostRemainingSubqueries()
		}
	}
}

func (t *treeQueue) visit(n plan.Node) {
	op := n.Op()
	if hosted, ok := t.hosted[op.ID]; ok {
		op.Subqueries = hosted
		delete(t.hosted, op.ID)
	}
	t.queueSubqueries(op.Subqueries)
	if scan, ok := n.(*plan.InMemoryTableScan); ok && scan.Cached != nil {
		t.shareCache(scan)
	}
	if op.Kind == plan.KindCommandResult {
		t.roots = append(t.roots, op.Inner...)
	}
	// Photon reuses the stage above its exchange.
	if len(t.reuses) > 0 && (plan.IsStageEdge(n) || op.Kind == plan.KindPassthrough) {
		t.exchanges = append(t.exchanges, n)
	}
}

func (t *treeQueue) queueSubqueries(subqueries []*plan.Subquery) {
	for _, s := range subqueries {
		if s.Root != nil && !t.computed[s.Name] {
			t.computed[s.Name] = s.Name != ""
			t.roots = append(t.roots, s.Root)
		}
	}
}

// hostRemainingSubqueries gives the root the subqueries whose host the text does not show. They still run.
func (t *treeQueue) hostRemainingSubqueries() {
	remaining := slices.Concat(slices.Collect(maps.Values(t.hosted))...)
	clear(t.hosted)
	slices.SortFunc(remaining, func(a, b *plan.Subquery) int { return a.Pos.Line - b.Pos.Line })
	root := t.plan.Root.Op()
	root.Subqueries = append(root.Subqueries, remaining...)
	t.queueSubqueries(remaining)
}

var cacheSeed = maphash.MakeSeed()

// shareCache makes all readers of a cache share one plan, which Spark prints under each.
func (t *treeQueue) shareCache(scan *plan.InMemoryTableScan) {
	var h maphash.Hash
	h.SetSeed(cacheSeed)
	for n := range plan.Walk(scan.Cached) {
		h.WriteString(n.Op().Text)
	}
	if first := t.caches[h.Sum64()]; first != nil {
		scan.Cached = first
		return
	}
	t.caches[h.Sum64()] = scan.Cached
	t.roots = append(t.roots, scan.Cached)
}
