package parse

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/plan"
)

// This file reads back the JSON of a plan, and that of `sparkplan parse`, which lists several.

// isPlanJSON tells this JSON from other kinds, such as a notebook that holds explain text.
func isPlanJSON(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && strings.Contains(text, `"opaqueExpressions"`)
}

type planJSON struct {
	ModelVersion int
	Mode         plan.Mode
	Line         int
	Root         operator.Object
	Subqueries   []struct {
		Name           string
		Line, HostLine int
		Pruning        bool
		Root           operator.Object
	}
	Detached                       []operator.Object
	EngineNotes                    []string
	Warnings                       []plan.Warning
	Gaps                           []plan.Gap
	Expressions, OpaqueExpressions int
}

// plansFromJSON reads any number of JSON values, each a plan or a report's list of them.
func plansFromJSON(text string, l limits) (plans []*plan.Plan, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		var value struct {
			planJSON
			Plans []planJSON
		}
		if err := decoder.Decode(&value); err != nil {
			return plans, damagedJSON(err)
		}
		if value.Plans == nil {
			value.Plans = []planJSON{value.planJSON}
		}
		for i := range value.Plans {
			p, err := planFromJSON(&value.Plans[i], l.depth)
			if err != nil {
				return plans, err
			}
			plans = append(plans, p)
		}
	}
	if len(plans) == 0 {
		return nil, newError(NoPlan, textStart, "the JSON lists no plan")
	}
	return plans, nil
}

func damagedJSON(err error) *Error {
	return newError(Damaged, textStart, "the plan's JSON cannot be read: "+err.Error())
}

// A jsonReader builds one plan. Its operators keep the lines of the text that the JSON was made from,
// by which they also refer to each other.
type jsonReader struct {
	operator.Decoder
	maxDepth int
	source   operator.JSONSource
	// byLine holds the first operator on each line, and caches the roots of cached plans among them.
	byLine, caches map[int]plan.Node
	// reuses holds the line that each reader of an exchange or a cache names.
	reuses map[plan.Node]int
	// hasColumns reports that an operator lists its output, and hasIDs that a column in one has an id.
	hasColumns, hasIDs bool
	err                *Error
}

func planFromJSON(in *planJSON, maxDepth int) (*plan.Plan, error) {
	r := jsonReader{maxDepth: maxDepth, reuses: map[plan.Node]int{}}
	r.byLine, r.caches = map[int]plan.Node{}, map[int]plan.Node{}
	r.source = operator.JSONSource{Version: max(in.ModelVersion, 1), Mode: in.Mode, Gaps: in.Gaps}
	r.Start(maxDepth, 0)
	p := &plan.Plan{
		Root: r.node(in.Root, 1), Mode: in.Mode, Pos: plan.Position{Line: in.Line, Column: 1},
		EngineNotes: in.EngineNotes, Warnings: in.Warnings, Gaps: in.Gaps,
		Expressions: in.Expressions, OpaqueExpressions: in.OpaqueExpressions,
	}
	for _, detached := range in.Detached {
		p.Detached = append(p.Detached, r.node(detached, 1))
	}
	subqueries := make([]plan.Subquery, len(in.Subqueries))
	for i, s := range in.Subqueries {
		subqueries[i] = plan.Subquery{Name: s.Name, Pos: plan.Position{Line: s.Line, Column: 1}, Pruning: s.Pruning}
		if s.Root != nil {
			subqueries[i].Root = r.node(s.Root, 1)
		}
	}
	if r.hasColumns && !r.hasIDs {
		r.fail(damagedJSON(errors.New("its columns have no ids; write it again without hiding literals")))
	}
	if r.err != nil {
		return nil, r.err
	}
	for i, s := range in.Subqueries {
		host := cmp.Or(r.byLine[s.HostLine], p.Root).Op()
		host.Subqueries = append(host.Subqueries, &subqueries[i])
	}
	r.linkReuses()
	p.Link()
	return p, nil
}

func (r *jsonReader) fail(err *Error) { r.err = cmp.Or(r.err, err) }

// node builds an operator and all under it. It returns nil only after an error.
func (r *jsonReader) node(object operator.Object, depth int) plan.Node {
	if depth > r.maxDepth {
		r.fail(tooDeep(textStart, r.maxDepth))
	}
	if r.err != nil {
		return nil
	}
	below := func(key string) (nodes []plan.Node) {
		for _, child := range object.Objects(key) {
			nodes = append(nodes, r.node(child, depth+1))
		}
		return nodes
	}
	op := plan.Operator{Children: below("children"), Inner: below("inner")}
	initial, cached := below("initial"), below("cached")
	if r.err != nil {
		return nil
	}
	for _, root := range cached {
		r.caches[root.Op().Pos.Line] = root
	}
	n, err := r.DecodeJSON(object, &op, r.source)
	if err != nil {
		r.fail(damagedJSON(err))
		return nil
	}
	if pos, ok := r.Scope.Log.TooDeep.Get(); ok {
		r.fail(tooDeep(pos, r.maxDepth))
	}
	r.Scope.Log.Clear()
	if adaptive, ok := n.(*plan.AdaptiveSparkPlan); ok && len(initial) > 0 {
		adaptive.Initial = initial[0]
	}
	if line := cmp.Or(object.Int("reusesLine"), object.Int("cachedLine")); line != 0 {
		r.reuses[n] = line
	}
	r.byLine[n.Op().Pos.Line] = cmp.Or(r.byLine[n.Op().Pos.Line], n)
	r.hasColumns = r.hasColumns || len(object.Strings("output")) > 0
	r.hasIDs = r.hasIDs || len(n.Op().Output.Items) > 0
	return n
}

func (r *jsonReader) linkReuses() {
	for reader, line := range r.reuses {
		if reuse, ok := reader.(*plan.ReusedExchange); ok && plan.IsExchange(r.byLine[line]) {
			reuse.Target = r.byLine[line]
		}
		if cache, ok := reader.(*plan.InMemoryTableScan); ok {
			cache.Cached = r.caches[line]
		}
	}
}
