package rules

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/plan/facts"
	"github.com/sparkplan/sparkplan/profile"
)

// A Stream checks one application a query at a time, so that the caller need not hold all plans at once.
type Stream struct {
	run     *driver
	profile *profile.Profile
}

// Start begins to check an application that may still be growing.
func (c *Checker) Start(app *plan.Application) *Stream {
	return &Stream{run: &driver{
		checker: c, app: app, states: make([]any, len(c.rules)),
		kept: map[*plan.Query]bool{}, passes: map[*plan.Query]*Pass{}, messages: map[messagePlace][]string{},
	}}
}

// Add checks a query of the application that has ended. The only error is the context's.
func (s *Stream) Add(ctx context.Context, query *plan.Query) error {
	d := s.run
	if err := d.runRules(ctx, d.newPass(query)); err != nil {
		return err
	}
	// The cause of a failure is known only at the end, and may explain these findings.
	if hasFailure(query) {
		d.Keep(query)
		d.unsettled = append(d.unsettled, d.reported...)
	} else {
		d.merged.add(foldSymptoms(d.reported, d.checker.severities))
	}
	d.reported = lists.Emptied(d.reported)
	clear(d.passes)
	clear(d.messages)
	return nil
}

func hasFailure(query *plan.Query) bool {
	return query.Failure != nil || slices.ContainsFunc(query.Stages, func(s *plan.Stage) bool { return s.Failure != nil })
}

// Needs returns a test of whether a rule or a finding still needs the plan of a query that was added.
func (s *Stream) Needs() func(*plan.Query) bool {
	d := s.run
	all := slices.ContainsFunc(d.checker.rules, func(r Rule) bool { return r.Application })
	shown := map[*plan.Query]bool{}
	for _, repeats := range d.merged.list {
		shown[repeats.worst.Query] = true
	}
	return func(query *plan.Query) bool { return all || d.kept[query] || shown[query] }
}

// Finish judges the application as a whole, and returns its findings as [Checker.Check] does.
func (s *Stream) Finish(ctx context.Context) ([]Finding, error) {
	d := s.run
	outside := d.newPass(nil)
	outside.Stages = slices.DeleteFunc(slices.Clone(d.app.Stages),
		func(s *plan.Stage) bool { return d.app.Query(s.QueryID) != nil })
	if err := d.runRules(ctx, outside); err != nil {
		return nil, err
	}
	whole := d.newPass(nil)
	s.profile = profile.Of(d.app)
	whole.Profile = s.profile
	for i, rule := range d.checker.rules {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		d.running = i
		if rule.Application {
			rule.Run(whole)
		}
		if rule.Finish != nil {
			rule.Finish(whole)
		}
	}
	return d.checker.conclude(d.allFindings(), whole.Profile), nil
}

// allFindings merges those that had to wait for the end into the others.
func (d *driver) allFindings() []Finding {
	findings := d.merged.findings()
	if len(d.unsettled)+len(d.reported) > 0 || len(d.app.Queries) > 1 {
		var merged merger
		merged.add(foldSymptoms(slices.Concat(findings, d.unsettled, d.reported), d.checker.severities))
		findings = merged.findings()
	}
	return lists.Map(findings, func(f *Finding) Finding { return *f })
}

// Profile returns the run's profile once the stream has finished, or nil for explain text.
func (s *Stream) Profile() *profile.Profile { return s.profile }

// A driver is the state of one application's check.
type driver struct {
	checker *Checker
	app     *plan.Application
	// running is the index of the rule that is running, and states has each rule's state.
	running int
	states  []any
	kept    map[*plan.Query]bool
	// passes are those that rules asked for.
	passes map[*plan.Query]*Pass
	// recent holds the facts of the latest plans, oldest first.
	recent []*facts.Facts

	// reported has the findings of the query at hand, and unsettled those of queries with a failure.
	reported, unsettled []*Finding
	merged              merger
	// messages has what was said at each place in the query at hand.
	messages map[messagePlace][]string
}

func (d *driver) newPass(query *plan.Query) *Pass {
	c := d.checker
	pass := &Pass{
		App: d.app, Stages: d.app.Stages, Settings: d.app.Settings, Thresholds: &c.thresholds, Cost: c.cost, Driver: d,
	}
	if query != nil {
		pass.Query, pass.Plan, pass.Stages, pass.Settings = query, query.Plan, query.Stages, query.Settings
	}
	if pass.Plan != nil {
		pass.Facts = d.factsOf(pass.Plan)
	}
	pass.Settings = c.cost.Settings.Merge(pass.Settings)
	return pass
}

// factsOf analyses a plan only once while it repeats, as in a loop of a few queries.
func (d *driver) factsOf(p *plan.Plan) *facts.Facts {
	const longestLoop = 8
	if i := slices.IndexFunc(d.recent, func(f *facts.Facts) bool { return f.Plan() == p }); i >= 0 {
		return d.recent[i]
	}
	if len(d.recent) == longestLoop {
		d.recent = slices.Delete(d.recent, 0, 1)
	}
	d.recent = append(d.recent, facts.Of(p))
	return d.recent[len(d.recent)-1]
}

func (d *driver) runRules(ctx context.Context, pass *Pass) error {
	if isBookkeeping(pass) {
		return nil
	}
	for i := range d.checker.rules {
		rule := &d.checker.rules[i]
		applies := pass.Plan != nil || rule.Stages && len(pass.Stages) > 0
		if !applies || rule.Application || rule.Run == nil {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		d.running = i
		rule.Run(pass)
	}
	return nil
}

func (d *driver) PassOf(query *plan.Query) *Pass {
	if d.passes[query] == nil {
		d.passes[query] = d.newPass(query)
	}
	return d.passes[query]
}

func (d *driver) Keep(query *plan.Query) { d.kept[query] = true }

func (d *driver) State() *any { return &d.states[d.running] }

func (d *driver) Report(p *Pass, f Finding) {
	checker := d.checker
	rule := &checker.rules[d.running]
	f.Rule, f.Source = rule.ID, p.App.Source
	f.Severity = cmp.Or(f.Severity, rule.Severity)
	f.Basis = cmp.Or(f.Basis, Structural)
	f.Count = max(f.Count, 1)
	d.place(p, &f)
	placeInStatement(p, &f)
	if slices.ContainsFunc(checker.ignores, func(i Ignore) bool { return i.matches(&f) }) {
		return
	}
	f.Effect = effectOf(rule, p, &f)
	if rule.Scales && f.Bytes.Known && f.Bytes.Value*max(f.Margin, 1) < float64(p.Thresholds.SmallInputBytes) {
		f.Severity = Info
	}
	f.Severity = cmp.Or(checker.severities[rule.ID], f.Severity)
	identify(&f)
	d.tellApart(&f)
	p.MarkValueNames(&f) // after the fingerprint, which tells such columns apart
	d.reported = append(d.reported, &f)
}

// tellApart keeps a rule's second message about an operator from being merged as a repeat of its first.
func (d *driver) tellApart(f *Finding) {
	if f.Subject != "" {
		return
	}
	key := messagePlace{f.Fingerprint, f.Node, f.Stage}
	n := slices.Index(d.messages[key], f.Message)
	if n < 0 {
		n, d.messages[key] = len(d.messages[key]), append(d.messages[key], f.Message)
	}
	if n > 0 {
		f.Subject = f.Fingerprint + strconv.Itoa(n)
		identify(f)
	}
}

type messagePlace struct {
	fingerprint string
	node        plan.Node
	stage       *plan.Stage
}

func (d *driver) place(p *Pass, f *Finding) {
	if p.App.Ran() {
		f.Query = cmp.Or(f.Query, p.Query)
		if f.Stage == nil {
			f.Stage = f.Query.Measured(f.Node).Stage
		}
	} else if f.Node != nil {
		f.Line = f.Node.Op().Pos.Line
	}
	f.Locate(p.Plan)
	if f.Node == nil || p.Facts == nil {
		return
	}
	// One wide operator may have many findings, and is described once.
	if n := len(d.reported); n > 0 && d.reported[n-1].Node == f.Node {
		f.Operator = d.reported[n-1].Operator
	} else {
		f.Operator = p.Printer().Operator(f.Node)
	}
	if f.Tables == nil {
		f.Tables = p.Tables(f.Node)
	}
}
