package scans

import (
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/plan/facts"
	"github.com/sparkplan/sparkplan/render"
	"github.com/sparkplan/sparkplan/rules/analysis"
	"github.com/sparkplan/sparkplan/rules/analysis/flow"
	"github.com/sparkplan/sparkplan/rules/analysis/sizes"
	"github.com/sparkplan/sparkplan/rules/analysis/stages"
	"github.com/sparkplan/sparkplan/rules/analysis/wording"
)

// checkSource reports the filters that are plain enough to push, and that the source still does not use.
func checkSource(p *analysis.Pass, scan *plan.Scan, predicates []facts.Predicate) {
	narrowed := false
	var refused []facts.Predicate
	for _, d := range predicates {
		if d.Incidental {
			continue
		}
		switch column := collatedColumn(d); {
		case column != nil:
			reportCollated(p, d, column)
		case d.Blocker == facts.BySource && isConnector(scan), d.Fate == facts.Pushed && ignoredByDatabase(d):
			refused = append(refused, d)
		default:
			narrowed = narrowed || d.Fate != facts.Blocked
		}
	}
	switch {
	case narrowed:
	case len(refused) > 0:
		d := refused[0]
		f := filterFinding(p, d)
		f.Message = "The source does not take the filter " + p.SQL(d.Node, d.Predicate) + ", so it sends every row of " +
			render.ShortName(p.Table(scan)) + " for Spark to test."
		f.Fix.Advice = refusedAdvice(scan)
		sizes.ReportOn(p, scan, f)
	case scan.Format == "jdbc" || scan.Format == "cassandra":
		checkJoinKeys(p, scan)
	}
}

func filterFinding(p *analysis.Pass, d facts.Predicate) analysis.Finding {
	f := analysis.Finding{
		Node: d.Node, Expr: d.Predicate, Tables: []string{p.Table(d.Scan)},
		Columns: wording.ColumnNames(d.Predicate), Subject: facts.ExprFingerprint(false, d.Predicate).String(),
	}
	if flow.FeedsBroadcast(d.Scan) {
		f.Severity = analysis.Info
	}
	return f
}

// isConnector reports a source that is neither files nor a table format, and so decides itself what it takes.
func isConnector(scan *plan.Scan) bool {
	return scan.Location.Index == "" && scan.Provider == "" && scan.API != plan.FileAPI
}

// ignoredByDatabase reports a filter that is listed as pushed but lacks the star. Other V1 sources may
// use such a filter all the same.
func ignoredByDatabase(d facts.Predicate) bool {
	scan := d.Scan
	if scan.API != plan.RowAPI || !scan.Connections.Known && scan.Format != "cassandra" || !scan.PushedFilters.Complete {
		return false
	}
	return flow.Is[*plan.Filter](d.Node) && !slices.ContainsFunc(scan.PushedFilters.Items, func(f *plan.SourceFilter) bool {
		return f.Handled && f.Op != plan.FilterIsNotNull
	})
}

func refusedAdvice(scan *plan.Scan) string {
	switch scan.Format {
	case "cassandra":
		return "Cassandra takes equalities on the whole partition key, then tests on the clustering columns in order, or " +
			"one on an indexed column. " +
			"Filter on the partition key too, or keep a table that is keyed by this column."
	case "jdbc":
		return "Leave the option pushDownPredicate on, or write the filter into the option query."
	}
	return "See which filters the connector takes. If it has an option for a query or a filter of its own, put the test " +
		"there."
}

// collatedColumn returns the column whose collation keeps files from being skipped by a test, or nil.
func collatedColumn(d facts.Predicate) *plan.Column {
	plain := d.Fate == facts.Pushed || d.Fate == facts.FateUnknown || d.Blocker == facts.BySource
	if !plain || d.Scan.API != plan.FileAPI || d.Scan.Engine != plan.Spark || !d.Scan.Columnar() {
		return nil
	}
	for a := range plan.Find[*plan.Attribute](d.Predicate) {
		if t := a.Column.Type; render.Collated(t) && t.Kind == plan.TypeString {
			if facts.Has(d.Predicate, skipsLittle) || facts.Argument(d.Predicate, "isnull") != nil {
				return nil
			}
			return a.Column
		}
	}
	return nil
}

func reportCollated(p *analysis.Pass, d facts.Predicate, column *plan.Column) {
	f, name := filterFinding(p, d), p.Printer().Column(d.Node, column)
	f.Message = "In " + p.SQL(d.Node, d.Predicate) + ", " + name + " has a collation, and the files' statistics are in " +
		"byte order, so the scan of " +
		render.ShortName(p.Table(d.Scan)) + " skips nothing by it, even where it is listed as pushed."
	f.Fix.Advice = "If the collation only ignores case, store lower(" + name + ") COLLATE UTF8_BINARY as a column of " +
		"its own, and test that with a value in lower case."
	sizes.ReportOn(p, d.Scan, f)
}

// checkJoinKeys reports a database's table that is read in full, only to be matched with a few keys.
func checkJoinKeys(p *analysis.Pass, scan *plan.Scan) {
	j, ok := flow.Destination(scan, flow.Selects).(*plan.BroadcastHashJoin)
	if !ok || j.Type != plan.Inner && j.Type != plan.LeftSemi || !scan.PushedFilters.Complete ||
		strings.ContainsAny(scan.Table, " \n\t") {
		return
	}
	keys, table := j.Keys(facts.BuildSide(j).Other()), render.ShortName(p.Table(scan))
	if len(keys) == 0 || !facts.IsField(keys[0]) {
		return
	}
	sizes.ReportOn(p, scan, analysis.Finding{
		Node: scan, Severity: analysis.Info, Subject: "join keys", Columns: wording.ColumnNames(keys...),
		Message: "The database sends every row of " + table + ": Spark does not hand it the keys of " +
			wording.Describe(p, j) + ".",
		Fix: analysis.Fix{Advice: "If the other side has few keys and they match a small part of " + table +
			", collect them, and filter on " +
			p.SQL(j, keys[0]) + " with isin before the join."},
	})
}

// checkRDDScan reports a filter on rows that reach the query as an RDD, which takes none.
func checkRDDScan(p *analysis.Pass, scan *plan.RDDScan) {
	filter, ok := facts.Consumer(scan).(*plan.Filter)
	// A stream's micro-batch is an RDD too, and holds only the new rows.
	if !ok || filter.Engine != plan.Spark || scan.Internal || stages.IsMicroBatch(p.Query) {
		return
	}
	if p.App.Ran() && sizes.MeasuredRows(p, scan).Or(0) < float64(p.Thresholds.FewRows) {
		return
	}
	tests := slices.DeleteFunc(slices.Collect(facts.Conjuncts(filter.Condition)), func(test plan.Expr) bool {
		return facts.Incidental(test) || !facts.Pushable(test) || facts.Has(test, beyondRewriting)
	})
	if len(tests) == 0 {
		return
	}
	tests = tests[:min(len(tests), wording.MaxListed)]
	f := analysis.Finding{
		Node: filter, Expr: tests[0], Severity: analysis.Info, Subject: "rdd", Columns: wording.ColumnNames(tests...),
		Message: "The filter " + strings.Join(lists.Map(tests, func(e plan.Expr) string { return p.SQL(filter, e) }), " AND ") +
			" comes after an RDD, which takes no filter, so whatever the RDD reads is read in full.",
		Fix: analysis.Fix{Advice: "If the rows come from files or a table, read them as a DataFrame, or filter before " +
			"they become an RDD. " +
			"For a Glue DynamicFrame, pass push_down_predicate or use spark.table."},
	}
	sizes.ReportOn(p, scan, f)
}
