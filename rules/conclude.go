package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/sparkplan/sparkplan/internal/lists"
	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/profile"
	"github.com/sparkplan/sparkplan/rules/analysis/sizes"
)

// conclude turns the findings, with their repeats merged, into one finding for each cause.
func (c *Checker) conclude(merged []Finding, run *profile.Profile) []Finding {
	findings := groupByCause(merged)
	Rank(findings)
	c.addSavings(run, findings)
	findings = c.oneRewriteEach(findings)
	for i := range findings {
		findings[i].FinishWording()
	}
	return findings
}

// Rank sorts findings by severity, then risks ahead of savings, then by the time saved and by the time and
// the bytes at stake. Those that tie stay with their input, in the order of their lines.
func Rank(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(compareWeight(&b, &a), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line))
	})
}

func compareWeight(a, b *Finding) int {
	return cmp.Or(cmp.Compare(a.Severity, b.Severity), compareSavings(a, b),
		cmp.Compare(a.Time.Or(-1), b.Time.Or(-1)), cmp.Compare(a.Bytes.Or(-1), b.Bytes.Or(-1)))
}

// foldSymptoms removes the findings that others explain, and notes them in their causes.
func foldSymptoms(findings []*Finding, fixed map[string]Severity) []*Finding {
	causes := findCauses(findings)
	if causes == nil {
		return findings
	}
	var kept []*Finding
	for i := range findings {
		if cause := causes.root(i); cause != i {
			absorb(findings[cause], findings[i], fixed)
		}
	}
	for i, f := range findings {
		if causes.root(i) == i {
			kept = append(kept, f)
		}
	}
	return kept
}

// A causeForest holds, for each finding, the index of its cause or else its own.
type causeForest []int

func (c causeForest) root(i int) int {
	for c[i] != i {
		c[i] = c[c[i]]
		i = c[i]
	}
	return i
}

func findCauses(findings []*Finding) causeForest {
	if !slices.ContainsFunc(findings, func(f *Finding) bool { return len(f.Explains) > 0 }) {
		return nil
	}
	causes := make(causeForest, len(findings))
	at := map[Symptom][]int{}
	for i, f := range findings {
		causes[i] = i
		for _, place := range [...]Symptom{{Rule: f.Rule, Node: f.Node}, {Rule: f.Rule, Stage: f.Stage}} {
			if place.Node != nil || place.Stage != nil {
				at[place] = append(at[place], i)
			}
		}
	}
	for i, f := range findings {
		for _, symptom := range f.Explains {
			if symptom.Node != nil {
				symptom.Stage = nil
			}
			for _, j := range at[symptom] {
				if causes[j] == j && causes.root(i) != j {
					causes[j] = i
				}
			}
			delete(at, symptom)
		}
	}
	return causes
}

// absorb takes on a symptom's weight, so that folding never hides how bad a problem is.
func absorb(f *Finding, symptom *Finding, fixed map[string]Severity) {
	if symptom.Rule != f.Rule && !slices.Contains(f.Related, symptom.Rule) {
		f.Related = append(f.Related, symptom.Rule)
		f.Evidence = append(slices.Clip(f.Evidence), symptom.Rule+": "+symptom.Message)
	}
	if fixed[f.Rule] == 0 || fixed[symptom.Rule] != 0 {
		f.Severity = max(f.Severity, symptom.Severity)
	}
	if symptom.Time.Or(-1) > f.Time.Or(-1) {
		f.Time = symptom.Time
	}
	if f.AboutSpeed() && len(f.Effect.Changes) == 0 && len(symptom.Effect.Changes) > 0 {
		f.Effect = symptom.Effect
	}
	if !f.Bytes.Known {
		f.Bytes = symptom.Bytes
	}
}

// A merger keeps the worst of the findings that share a fingerprint, with their total stake.
type merger struct {
	list          []*repeats
	byFingerprint map[string]*repeats
}

type repeats struct {
	worst   *Finding
	count   int
	bytes   plan.Maybe[float64]
	time    plan.Maybe[time.Duration]
	related []string
	code    plan.Code
}

func (m *merger) add(findings []*Finding) {
	for _, f := range findings {
		r := m.byFingerprint[f.Fingerprint]
		var changes []profile.Change
		if r != nil {
			changes = r.worst.Effect.Changes
		}
		if r == nil {
			if m.byFingerprint == nil {
				m.byFingerprint = map[string]*repeats{}
			}
			r = &repeats{worst: f}
			m.byFingerprint[f.Fingerprint], m.list = r, append(m.list, r)
		} else if compareWeight(f, r.worst) > 0 {
			r.worst = f
		}
		r.count, r.code = r.count+f.Count, r.code.With(f.Code)
		changes = append(changes, f.Effect.Changes...)
		r.worst.Effect.Changes = changes
		r.bytes, r.time = sizes.AddKnown(r.bytes, f.Bytes), sizes.AddKnown(r.time, f.Time)
		r.related = lists.AppendNew(r.related, f.Related...)
	}
}

// findings ends the merging, and gives each worst finding the totals of its repeats.
func (m *merger) findings() []*Finding {
	return lists.Map(m.list, func(r *repeats) *Finding {
		f := r.worst
		if f.Code.Match != plan.MatchOneOf {
			f.Code = f.Code.With(r.code)
		}
		f.Count, f.Bytes, f.Time, f.Related = r.count, r.bytes, r.time, r.related
		return f
	})
}
