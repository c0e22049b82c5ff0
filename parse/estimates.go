package parse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/parse/internal/syntax"
	"github.com/sparkplan/sparkplan/plan"
)

// Cost mode prints sizes on the logical plan only. This file hands them to the
// physical operators where the match is certain.

// logicalLine is an operator of the optimized logical plan.
type logicalLine struct {
	name   string
	ids    []int
	column int
	// statistics is nil where Spark had no need to work them out.
	statistics *plan.Statistics
}

func attachEstimates(p *plan.Plan, optimized string) {
	lines := logicalLines(optimized)
	if len(lines) == 0 {
		return
	}
	if _, writes := plan.First[*plan.Write](p); !writes {
		p.Root.Op().Estimate = lines[0].statistics
	}
	if p.Mode == plan.ModeCost { // an outline's lines name no columns
		matchByColumns(p, lines)
	}
	matchLeaves(p, lines)
}

func logicalLines(text string) []logicalLine {
	var lines []logicalLine
	for raw := range strings.Lines(text) {
		// A line with no connector continues a literal.
		if line := syntax.ReadTreeLine(raw); line.Connected || lines == nil {
			lines = append(lines, logicalLine{name: operator.FirstWord(line.Text), column: line.Column})
		}
		last := &lines[len(lines)-1]
		last.ids = append(last.ids, idsIn(raw)...)
		if strings.Contains(raw, "Statistics(") {
			statistics := operator.Statistics(raw)
			last.statistics = &statistics
		}
	}
	return lines
}

// idsIn returns the number after each "#".
func idsIn(text string) []int {
	var ids []int
	for {
		_, rest, found := strings.Cut(text, "#")
		if !found {
			return ids
		}
		if id, _ := syntax.LeadingNumber(rest); id >= 0 {
			ids = append(ids, id)
		}
		text = rest
	}
}

// matchByColumns pairs operators of one sort that name the same columns, if no others do.
func matchByColumns(p *plan.Plan, lines []logicalLine) {
	signature := func(name string, ids []int) string {
		return fmt.Sprint(name, slices.Compact(slices.Sorted(slices.Values(ids))))
	}
	logical := map[string]*plan.Statistics{}
	for _, line := range lines {
		agree(logical, signature(line.name, line.ids), line.statistics)
	}
	physical := map[string][]*plan.Operator{}
	for _, n := range p.Nodes {
		if name := logicalName(n); name != "" {
			key := signature(name, idsIn(n.Op().Text))
			physical[key] = append(physical[key], n.Op())
		}
	}
	for key, ops := range physical {
		if statistics := logical[key]; statistics != nil && len(ops) == 1 {
			ops[0].Estimate = statistics
		}
	}
}

// agree stores statistics under key, or nil once two logical operators disagree about it.
func agree[K comparable](known map[K]*plan.Statistics, key K, statistics *plan.Statistics) {
	if other, seen := known[key]; seen && (other == nil || statistics == nil || *other != *statistics) {
		statistics = nil
	}
	known[key] = statistics
}

func logicalName(n plan.Node) string {
	switch n := n.(type) {
	case plan.Join:
		return "Join"
	case *plan.Aggregate:
		return "Aggregate"
	case *plan.Project, *plan.Filter, *plan.Window, *plan.Generate, *plan.Expand:
		return string(n.Op().Kind)
	case *plan.Sort:
		if n.Global {
			return "Sort"
		}
	}
	return ""
}

// matchLeaves pairs each scan with the relation that has its columns. A scan of
// no columns, or of those that Spark cut from the list, is paired by its place.
func matchLeaves(p *plan.Plan, lines []logicalLine) {
	byColumn := map[int]*plan.Statistics{}
	for _, line := range lines {
		if isRelation(line.name) {
			for _, id := range line.ids {
				agree(byColumn, id, line.statistics)
			}
		}
	}
	var leaves []*plan.Operator
	for n := range plan.Walk(p.Root) {
		if len(n.Op().Children) == 0 {
			leaves = append(leaves, n.Op())
		}
	}
	if relations := mainRelations(lines); len(relations) == len(leaves) && !hasReuse(p) {
		for i, leaf := range leaves {
			leaf.Estimate = relations[i]
		}
	}
	for _, n := range p.Nodes {
		if op := n.Op(); len(op.Children) == 0 && len(op.Output.Items) > 0 && op.Kind != plan.KindReusedExchange {
			if statistics := byColumn[op.Output.Items[0].ID]; statistics != nil {
				op.Estimate = statistics
			}
		}
	}
}

func hasReuse(p *plan.Plan) bool {
	_, found := plan.First[*plan.ReusedExchange](p)
	return found
}

func isRelation(name string) bool {
	return strings.Contains(name, "Relation") || strings.HasSuffix(name, "RDD") || name == "Range"
}

// mainRelations returns the sizes of the main tree's leaves, left to right.
// Subqueries are drawn two levels in, and skipped.
func mainRelations(lines []logicalLine) []*plan.Statistics {
	var relations []*plan.Statistics
	previous, skipFrom := lines[0].column, -1
	for _, line := range lines {
		if skipFrom >= 0 && line.column >= skipFrom {
			continue
		}
		skipFrom = -1
		if line.column > previous+syntax.LevelWidth {
			skipFrom = line.column
			continue
		}
		previous = line.column
		if isRelation(line.name) {
			relations = append(relations, line.statistics)
		}
	}
	return relations
}
