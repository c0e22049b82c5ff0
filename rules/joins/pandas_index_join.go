package joins

import (
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/plan/facts"
	"github.com/sparkplan/sparkplan/rules/analysis"
	"github.com/sparkplan/sparkplan/rules/analysis/sizes"
	"github.com/sparkplan/sparkplan/rules/analysis/wording"
)

var pandasIndexJoin = analysis.Rule{
	ID: "pandas-index-join", Area: area, Severity: analysis.Warning, Scales: true,
	Summary: "pandas on Spark joins two frames on its default index to combine their columns",
	Run: func(p *analysis.Pass) {
		if !slices.ContainsFunc(p.Plan.Nodes, hasIndexColumn) { // spares most plans their lineage
			return
		}
		for j := range plan.All[plan.Join](p.Plan) {
			spec := j.Spec()
			if len(spec.LeftKeys) != 1 || len(spec.RightKeys) != 1 || !sizes.AnyManyRows(p, j.Op().Children) ||
				!isDefaultIndex(p, j, spec.LeftKeys[0]) || !isDefaultIndex(p, j, spec.RightKeys[0]) {
				continue
			}
			sizes.ReportOn(p, plan.Left.Of(j), analysis.Finding{
				Node: j, Subject: "default index",
				Message: "To combine the columns of two frames, pandas on Spark numbers " + wording.RowsOf(p, j, "their rows") +
					" and joins on those numbers. Rows are paired by position, which Spark does not promise to keep.",
				Fix: analysis.Fix{Advice: "If both come from one frame, compute the column on that frame itself, with no " +
					"sort, merge or copy between. Otherwise merge on a key of the data, or give that as index_col to " +
					"both. Rows are then paired by the key, and no longer by position."},
			})
		}
	},
}

// isDefaultIndex reports whether a key is an index that pandas on Spark made up, and read from no table.
func isDefaultIndex(p *analysis.Pass, j plan.Join, key plan.Expr) bool {
	column := facts.ColumnOf(key)
	if column == nil {
		return false
	}
	origin := p.Facts.Origin(j, column)
	if !isIndexName(column.Name) && (origin == nil || !isIndexName(origin.Column.Name)) {
		return false
	}
	return !slices.ContainsFunc(p.Facts.Sources(j, key), func(d *facts.Definition) bool { return plan.IsSource(d.Node) })
}

// hasIndexColumn leaves out joins and unions, which only repeat their inputs' columns.
func hasIndexColumn(n plan.Node) bool {
	op := n.Op()
	return len(op.Children) < 2 && slices.ContainsFunc(op.Output.Items, func(c *plan.Column) bool { return isIndexName(c.Name) })
}

func isIndexName(name string) bool {
	return len(name) >= len("__index_level_0__") && strings.Contains(name, "__index_level_") ||
		name == "distributed_sequence_id"
}
