package rules_test

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sparkplan/sparkplan/cost"
	"github.com/sparkplan/sparkplan/internal/testing/plantest"
	"github.com/sparkplan/sparkplan/internal/testing/ruletest"
	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/plan/facts"
	"github.com/sparkplan/sparkplan/rules"
	"github.com/sparkplan/sparkplan/rules/analysis"
)

func reporting(id string, findings ...rules.Finding) rules.Rule {
	return rules.Rule{ID: id, Severity: rules.Warning, Run: func(p *rules.Pass) {
		for _, f := range findings {
			p.Report(f)
		}
	}}
}

func TestNewRefusesBadOptions(t *testing.T) {
	run := func(*rules.Pass) {}
	for want, opts := range map[string]rules.Options{
		`unknown rule "cartesian"; did you mean "cartesian-product"?`: {Disable: []string{"cartesian"}},
		`unknown rule "arow-udf"; did you mean "arrow-udf"?`:          {Severities: map[string]rules.Severity{"arow-udf": rules.Info}},
		"the severity for arrow-udf must be info, warning or error":   {Severities: map[string]rules.Severity{"arrow-udf": 0}},
		"there are two rules with the id python-udf":                  {Rules: []rules.Rule{reporting("python-udf"), reporting("python-udf")}},
		`rule id "My Rule" must be lower-case letters`:                {Rules: []rules.Rule{reporting("My Rule")}},
		"rule mine needs a severity":                                  {Rules: []rules.Rule{{ID: "mine", Run: run}}},
		"rule mine needs a Run function":                              {Rules: []rules.Rule{{ID: "mine", Severity: rules.Info}}},
		"threshold fewRows must be a whole number above zero":         {Thresholds: rules.Thresholds{FewRows: -1}},
		"an ignore needs a rule":                                      {Ignore: []rules.Ignore{{Table: "t", Reason: "r"}}},
		"the ignore for arrow-udf needs a table or a source":          {Ignore: []rules.Ignore{{Rule: "arrow-udf", Reason: "r"}}},
		"the ignore for arrow-udf needs a reason":                     {Ignore: []rules.Ignore{{Rule: "arrow-udf", Table: "t"}}},
	} {
		_, err := rules.New(opts)
		assert.ErrorContains(t, err, want)
	}
}

func TestDisableAndSeverities(t *testing.T) {
	p := plantest.Scenario(t, "udf_twice_bad")
	for want, opts := range map[string]rules.Options{
		"udf-evaluated-twice:warning+python-udf+udf-blocks-pushdown": {},
		"udf-evaluated-twice:info+python-udf+udf-blocks-pushdown":    {Severities: map[string]rules.Severity{"udf-evaluated-twice": rules.Info}},
		// A symptom's severity is not lost by folding, and a symptom outlives a cause that is off.
		"udf-evaluated-twice:error+python-udf+udf-blocks-pushdown": {Severities: map[string]rules.Severity{"python-udf": rules.Error}},
		"python-udf:warning": {Disable: []string{"udf-evaluated-twice", "udf-blocks-pushdown"}},
	} {
		assert.Equal(t, want, ruletest.Brief(ruletest.CheckPlan(t, opts, p)))
	}
}

func TestIgnore(t *testing.T) {
	p := plantest.Scenario(t, "pushdown_function") // reads s3://lake/shipments, as plans/job.txt
	for ignore, ignored := range map[rules.Ignore]bool{
		{Table: "shipments"}: true, {Table: "s3://lake/shipments/"}: true, {Table: "LAKE/ship*"}: true, {Table: "*ment*"}: true,
		{Table: "ments"}: false, {Table: "lake"}: false, {Table: "ship*s*s"}: false,
		{Source: "job.txt"}: true, {Source: "plans/*"}: true, {Source: "ob.txt"}: false, {Source: "txt"}: false,
		{Table: "shipments", Source: "job.txt"}: true, {Table: "shipments", Source: "other.txt"}: false,
	} {
		ignore.Rule, ignore.Reason = "filter-not-pushed", "known"
		assert.Equal(t, ignored, len(ruletest.CheckPlan(t, rules.Options{Ignore: []rules.Ignore{ignore}}, p)) == 0, ignore)
	}
	other := rules.Ignore{Rule: "python-udf", Table: "shipments", Reason: "known"}
	assert.Len(t, ruletest.CheckPlan(t, rules.Options{Ignore: []rules.Ignore{other}}, p), 1)
}

func TestRankingAndMerging(t *testing.T) {
	bytes := plan.Some[float64]
	rule := reporting("mine",
		rules.Finding{Subject: "a", Message: "unsized"},
		rules.Finding{Subject: "b", Message: "small repeat", Bytes: bytes(4)},
		rules.Finding{Subject: "b", Message: "large repeat", Bytes: bytes(5), Count: 2},
		rules.Finding{Subject: "c", Message: "single", Bytes: bytes(8)},
		rules.Finding{Subject: "d", Message: "info", Bytes: bytes(100), Severity: rules.Info},
		rules.Finding{Subject: "e", Message: "timed", Time: plan.Some(time.Second)},
		rules.Finding{Subject: "f", Message: "error", Severity: rules.Error},
	)
	findings := ruletest.CheckPlan(t, rules.Options{Rules: []rules.Rule{rule}}, plantest.Scenario(t, "python_udf_fixed"))
	var messages []string
	for _, f := range findings {
		messages = append(messages, f.Message)
	}
	assert.Equal(t, []string{"error", "timed", "large repeat", "single", "unsized", "info"}, messages)
	assert.Equal(t, 3, findings[2].Count)
	assert.Equal(t, bytes(9), findings[2].Bytes)
}

func TestFoldingFollowsChainsAndSurvivesCycles(t *testing.T) {
	p := plantest.Scenario(t, "python_udf_fixed")
	explaining := func(id, symptom string) rules.Rule {
		return reporting(id, rules.Finding{Node: p.Root, Message: id + " happened", Explains: []rules.Symptom{{Rule: symptom, Node: p.Root}}})
	}
	findings := ruletest.CheckPlan(t, rules.Options{Rules: []rules.Rule{explaining("a", "b"), explaining("b", "c"), explaining("c", "a")}}, p)
	require.Equal(t, "a:warning+b+c", ruletest.Brief(findings))
	assert.Equal(t, []string{"b: b happened", "c: c happened"}, findings[0].Evidence)
}

func TestScopes(t *testing.T) {
	p := plantest.Scenario(t, "python_udf_fixed")
	app := plan.NewApplication("job", p, nil, p)
	var perQuery, perApplication []int
	ruletest.Check(t, rules.Options{Rules: []rules.Rule{
		{ID: "query", Severity: rules.Info, Run: func(pass *rules.Pass) { perQuery = append(perQuery, pass.Query.ID) }},
		{ID: "application", Severity: rules.Info, Application: true, Run: func(pass *rules.Pass) {
			perApplication = append(perApplication, len(pass.Queries()))
			assert.Nil(t, pass.Estimate())
			assert.Same(t, pass, pass.For(app.Queries[1]))
			assert.Same(t, app.Queries[2], pass.For(app.Queries[2]).Query)
		}},
	}}, app)
	assert.Equal(t, []int{0, 2}, perQuery)
	assert.Equal(t, []int{2}, perApplication)
}

func TestCheckStopsWhenCancelled(t *testing.T) {
	checker, err := rules.New(rules.Options{})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = checker.Check(ctx, plan.NewApplication("", plantest.Scenario(t, "cartesian_bad")))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestOnePlanFromManyGoroutines(t *testing.T) {
	p := plantest.Load(t, "plans/4.1/orders_daily_before/cost.txt")
	want := ruletest.Brief(rules.Check(p))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { assert.Equal(t, want, ruletest.Brief(rules.Check(p))) })
	}
	group.Wait()
}

func TestThresholds(t *testing.T) {
	var set rules.Thresholds
	for threshold := range set.All() {
		require.NoError(t, set.Set(threshold.Name, threshold.Value), "a default reads back")
		assert.Contains(t, plantest.Text(t, "../docs/configuration.md"), "| `"+threshold.Name+"` | "+threshold.Value+" | "+threshold.Meaning+" |")
	}
	assert.EqualValues(t, 128<<20, set.TargetPartitionBytes)

	for setting, want := range map[string]string{
		"targetPartitionSize=1": `unknown threshold "targetPartitionSize"; did you mean "targetPartitionBytes"?`,
		"spillBytes=0":          "threshold spillBytes must be a size above zero, such as 128MB",
		"skewRatio=NaN":         "threshold skewRatio must be a number above zero",
		"skewRatio=Inf":         "threshold skewRatio must be a number above zero",
		"skewTime=10":           "threshold skewTime must be a time above zero, such as 10s",
		"fewRows=1.5":           "threshold fewRows must be a whole number above zero",
	} {
		name, value, _ := strings.Cut(setting, "=")
		assert.EqualError(t, set.Set(name, value), want)
	}
}

func TestSeverityText(t *testing.T) {
	for _, severity := range []rules.Severity{rules.Info, rules.Warning, rules.Error} {
		text, err := severity.MarshalText()
		require.NoError(t, err)
		var back rules.Severity
		require.NoError(t, back.UnmarshalText(text))
		assert.Equal(t, severity, back)
	}
	_, err := rules.ParseSeverity("warn")
	assert.EqualError(t, err, `unknown severity "warn"; did you mean "warning"?`)
}

func TestOwnRulesMayReplaceTheBuiltInOnes(t *testing.T) {
	p := plantest.Scenario(t, "orders_daily_before")
	mine := reporting("python-udf", rules.Finding{Message: "ours"})
	replaced := ruletest.CheckPlan(t, rules.Options{Rules: []rules.Rule{mine}}, p)
	assert.Equal(t, "ours", ruletest.Only(t, replaced, "python-udf").Message)
	assert.Greater(t, len(replaced), 1)

	opts := rules.Options{NoBuiltIns: true, Rules: []rules.Rule{reporting("mine", rules.Finding{Message: "ours"})}}
	assert.Equal(t, "mine:warning", ruletest.Brief(ruletest.CheckPlan(t, opts, p)))
}

func TestTwoMessagesOnOneOperatorBothStay(t *testing.T) {
	p := plantest.Scenario(t, "python_udf_bad")
	first, second := rules.Finding{Node: p.Root, Message: "first"}, rules.Finding{Node: p.Root, Message: "second"}
	findings := ruletest.CheckPlan(t, rules.Options{NoBuiltIns: true, Rules: []rules.Rule{reporting("mine", first, second, first)}}, p)
	require.Len(t, findings, 2)
	assert.Equal(t, []any{"first", 2, "second", 1}, []any{findings[0].Message, findings[0].Count, findings[1].Message, findings[1].Count})
}

func TestOneOperatorGetsOneRewrite(t *testing.T) {
	p := plantest.Scenario(t, "python_udf_bad")
	at := func(id string, severity rules.Severity, rewrites bool) rules.Rule {
		rule := reporting(id, rules.Finding{Node: p.Root, Severity: severity, Message: "sees " + rules.Literal("private")})
		rule.Rewrites = rewrites
		return rule
	}
	own := []rules.Rule{at("lesser", rules.Info, true), at("best", rules.Warning, true), at("aside", rules.Info, false)}
	findings := ruletest.CheckPlan(t, rules.Options{NoBuiltIns: true, Rules: own}, p)
	assert.Equal(t, "best:warning+lesser aside:info", ruletest.Brief(findings))
	assert.NotContains(t, ruletest.AllText(findings[0].WithoutLiterals()), "private")
}

func TestRulesSeeTheSettingsOfTheCostOptions(t *testing.T) {
	settings := plan.Settings{}.With(plan.FromConf, "", map[string]string{"spark.sql.sources.partitionOverwriteMode": "dynamic"})
	p := plantest.Scenario(t, "overwrite_bad")
	assert.Contains(t, ruletest.Raised(rules.Check(p)), "static-overwrite")
	findings := ruletest.CheckPlan(t, rules.Options{Cost: cost.Options{Settings: settings}}, p)
	assert.NotContains(t, ruletest.Raised(findings), "static-overwrite")
}

func TestARuleSumsUpQueriesInItsState(t *testing.T) {
	counter := rules.Rule{
		ID: "counter", Severity: rules.Info,
		Run:    func(p *rules.Pass) { *analysis.State[int](p)++ },
		Finish: func(p *rules.Pass) { p.Report(rules.Finding{Message: strconv.Itoa(*analysis.State[int](p))}) },
	}
	checker, err := rules.New(rules.Options{NoBuiltIns: true, Rules: []rules.Rule{counter}})
	require.NoError(t, err)
	p := plantest.Scenario(t, "python_udf_bad")
	for range 2 {
		findings, err := checker.Check(t.Context(), plan.NewApplication("job", p, p, p))
		require.NoError(t, err)
		assert.Equal(t, "3", findings[0].Message)
	}
}

func TestAPlanThatRepeatsKeepsItsFacts(t *testing.T) {
	seen := map[*facts.Facts]*plan.Plan{}
	watcher := rules.Rule{ID: "watcher", Severity: rules.Info, Run: func(p *rules.Pass) {
		assert.Same(t, p.Plan, p.Facts.Plan())
		seen[p.Facts] = p.Plan
	}}
	checker, err := rules.New(rules.Options{NoBuiltIns: true, Rules: []rules.Rule{watcher}})
	require.NoError(t, err)
	a, b := plantest.Scenario(t, "python_udf_bad"), plantest.Scenario(t, "overwrite_bad")
	_, err = checker.Check(t.Context(), plan.NewApplication("loop", a, b, a, b, a))
	require.NoError(t, err)
	assert.Len(t, seen, 2)
}

func TestSharedFactsGiveTheFindingsOfFreshOnes(t *testing.T) {
	checker, err := rules.New(rules.Options{})
	require.NoError(t, err)
	check := func(plans ...*plan.Plan) string {
		findings, err := checker.Check(t.Context(), plan.NewApplication("loop", plans...))
		require.NoError(t, err)
		data, err := json.Marshal(findings)
		require.NoError(t, err)
		return string(data)
	}
	for _, path := range plantest.Glob(t, "plans/*/*/formatted.txt") {
		first, second := plantest.Load(t, path), plantest.Load(t, path)
		assert.Equal(t, check(first, second), check(first, first), path)
	}
}
