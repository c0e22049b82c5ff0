package shuffles

import (
	"slices"
	"strconv"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/plan/facts"
	"github.com/sparkplan/sparkplan/render"
	"github.com/sparkplan/sparkplan/rules/analysis"
	"github.com/sparkplan/sparkplan/rules/analysis/effects"
	"github.com/sparkplan/sparkplan/rules/analysis/flow"
	"github.com/sparkplan/sparkplan/rules/analysis/sizes"
	"github.com/sparkplan/sparkplan/rules/analysis/wording"
)

var repeatedScan = analysis.Rule{
	ID: "repeated-scan", Area: area, Severity: analysis.Info,
	Summary: "The same table and work computed more than once, with no reuse",
	Diff:    analysis.Diff{Judges: analysis.OnReuse},
	Run: func(p *analysis.Pass) {
		// What a cut took may tell the scans apart, or be the AdaptiveSparkPlan that reuses their work.
		if p.Plan.Mode == plan.ModeOutline || p.Plan.Streaming || p.Plan.Lost() || !scansATableTwice(p.Plan) {
			return
		}
		rewritten := checkRewrites(p)
		search := workSearch{
			facts: p.Facts, works: make([]work, p.Plan.NodeCount), copies: make(map[facts.Fingerprint]int, len(p.Plan.Nodes)/2),
		}
		for _, repeats := range search.largestRepeats(ownRoots(p.Plan)) {
			if !rewritten.cover(repeats) && !slices.ContainsFunc(repeats, underBare) && !advisedSecondRead(repeats) {
				reportRepeatedWork(p, repeats)
			}
		}
	},
}

// rewrites holds the operators that a rewrite makes one pass of, so that no cache is needed below them.
type rewrites map[plan.Node]bool

func checkRewrites(p *analysis.Pass) rewrites {
	found := rewrites{}
	for _, n := range p.Plan.Nodes {
		switch n := n.(type) {
		case *plan.Union:
			for _, branch := range checkUnion(p, n) {
				found[branch] = true
			}
		case plan.Join:
			if checkSelfJoin(p, n) {
				found[n] = true
			}
		}
	}
	return found
}

func (r rewrites) cover(copies []plan.Node) bool {
	return !slices.ContainsFunc(copies, func(n plan.Node) bool {
		for n != nil && !r[n] {
			n = n.Op().Parent
		}
		return n == nil
	})
}

// underBare reports whether the text lacks the details of an operator above n, which may be a
// shuffle that Spark reuses or the top of a subquery that Spark added.
func underBare(n plan.Node) bool {
	for n = n.Op().Parent; n != nil; n = n.Op().Parent {
		if n.Op().Bare && n.Op().Engine != plan.Gluten {
			return true
		}
	}
	return false
}

// scansATableTwice is a quick test that spares many plans the search.
func scansATableTwice(p *plan.Plan) bool {
	seen := map[string]bool{}
	for scan := range plan.All[*plan.Scan](p) {
		if seen[scan.Source()] {
			return true
		}
		seen[scan.Source()] = true
	}
	return false
}

// ownRoots returns the trees that the query asks for, without the subqueries that Spark
// adds to prune partitions or to build a bloom filter.
func ownRoots(p *plan.Plan) []plan.Node {
	roots := []plan.Node{p.Root}
	for _, subquery := range p.Subqueries {
		if subquery.Pruning || subquery.Reuses != nil {
			continue
		}
		if top := plan.Unwrap(subquery.Root); top != nil &&
			!flow.HasCall(top, func(c *plan.Call) bool { return c.Is("bloom_filter_agg") }) {
			roots = append(roots, top)
		}
	}
	return roots
}

// A work is an operator with everything below it. Column pruning makes the copies of one
// DataFrame differ, so its identity leaves out which columns are read and how rows are moved.
type work struct {
	identity facts.Fingerprint
	// scans reports that the work reads a table, and costly that it does enough more to be
	// worth sharing.
	scans, costly bool
	// counted marks the operator at which a costly work ends.
	counted bool
}

type workSearch struct {
	facts  *facts.Facts
	works  []work
	copies map[facts.Fingerprint]int
}

// largestRepeats returns the copies of each repeated work that is not part of a larger one.
func (s *workSearch) largestRepeats(roots []plan.Node) (repeats [][]plan.Node) {
	for _, root := range roots {
		s.identify(root)
	}
	places := map[facts.Fingerprint]int{}
	var collect func(plan.Node)
	collect = func(n plan.Node) {
		w := s.works[n.Op().Index]
		switch {
		case w.counted && s.copies[w.identity] > 1:
			if _, seen := places[w.identity]; !seen {
				places[w.identity], repeats = len(repeats), append(repeats, nil)
			}
			repeats[places[w.identity]] = append(repeats[places[w.identity]], n)
		case w.costly:
			for _, child := range n.Op().Children {
				collect(child)
			}
		}
	}
	for _, root := range roots {
		collect(root)
	}
	return slices.DeleteFunc(repeats, func(copies []plan.Node) bool { return len(copies) < 2 })
}

func (s *workSearch) identify(n plan.Node) work {
	op := n.Op()
	if known := s.works[op.Index]; known.identity != 0 {
		return known
	}
	s.works[op.Index].identity = uniqueTo(n) // until it is known
	if original := s.reusedFrom(n); original != nil {
		return work{identity: s.identify(original).identity}
	}
	own, adds := s.ownIdentity(n)
	w := work{identity: own}
	for _, child := range op.Children {
		below := s.identify(child)
		if adds {
			below.identity = w.identity.With(below.identity)
		}
		w = work{identity: below.identity, scans: w.scans || below.scans, costly: w.costly || below.costly}
	}
	if adds {
		switch n := n.(type) {
		case *plan.Scan:
			w.scans, w.costly = true, n.ParsesText() || n.Format == "jdbc"
		case *plan.Filter, *plan.Project:
			w.costly = w.costly || w.scans && !flow.FeedsBroadcast(n) &&
				(flow.Is[*plan.Filter](n) || flow.HasCall(n, flow.Costly))
		default:
			w.costly = w.scans
		}
		if w.counted = w.costly; w.counted {
			s.copies[w.identity]++
		}
	}
	s.works[op.Index] = w
	return w
}

// reusedFrom returns the exchange whose rows n reads and does not compute, or nil.
func (s *workSearch) reusedFrom(n plan.Node) plan.Node {
	if reused, ok := n.(*plan.ReusedExchange); ok {
		return reused.Target
	}
	return s.facts.Twin(n)
}

// ownIdentity returns what n adds to the work below it, if anything.
func (s *workSearch) ownIdentity(n plan.Node) (identity facts.Fingerprint, adds bool) {
	switch n := n.(type) {
	case *plan.Filter:
		for test := range facts.Conjuncts(n.Condition) {
			if !facts.Incidental(test) {
				identity, adds = identity+facts.ExprFingerprint(true, test), true
			}
		}
	case *plan.Project:
		for _, e := range n.Projections {
			if facts.ColumnOf(e) == nil {
				identity, adds = identity+facts.ExprFingerprint(true, facts.Strip(e)), true
			}
		}
	case *plan.Scan:
		identity, adds = facts.ScanFingerprint(n), true
		if !named(n) || n.API == plan.FileAPI && !n.PartitionFilters.Complete {
			return uniqueTo(n), true
		}
	case *plan.ReusedExchange:
		return uniqueTo(n), true
	default:
		if len(n.Op().Children) > 0 && (flow.Moves(n) || plan.IsPlumbing(n)) {
			return 0, false
		}
		identity, adds = facts.OperatorFingerprint(n, true), true
	}
	for _, subquery := range n.Op().Subqueries {
		root := subquery.Computed()
		if root == nil {
			return uniqueTo(n), true
		}
		identity = identity.With(s.facts.Fingerprint(root))
	}
	if n.Op().Bare {
		return uniqueTo(n), true
	}
	return identity, adds
}

// uniqueTo is the identity of work that the text shows only in part, which matches no other.
func uniqueTo(n plan.Node) facts.Fingerprint { return facts.Fingerprint(n.Op().Index + 1) }

func reportRepeatedWork(p *analysis.Pass, copies []plan.Node) {
	first := copies[0]
	message := "Spark reads " + wording.List(lists.Map(p.Tables(first), render.ShortName))
	if !flow.Is[*plan.Scan](first) {
		message += " and runs " + wording.Describe(p, first)
	}
	f := analysis.Finding{
		Node: first, Subject: string(first.Op().Kind),
		Message: message + " " + wording.Times(len(copies)) +
			": each use of a DataFrame, view or WITH clause computes it anew.",
		Fix: analysis.Fix{
			Advice: "If the shared rows are costly to make and small enough to hold, select the columns that its " +
				"uses need and persist it. Unpersist it after the last action.",
			PySpark: "shared = df.persist()",
			SQL:     "CACHE TABLE shared AS SELECT ...",
		},
	}
	if !p.App.Ran() {
		f.Evidence = []string{"The same work is at lines " +
			wording.List(lists.Map(copies, func(n plan.Node) string { return strconv.Itoa(n.Op().Pos.Line) })) + "."}
	}
	if p.App.Ran() {
		f.Effect = effects.Once(p, copies)
	}
	sizes.ReportOn(p, first, f)
}
