package rules

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/sparkplan/sparkplan/plan"
	"github.com/sparkplan/sparkplan/profile"
)

// mostSavingWarnings bounds the warnings that only save time. The lesser ones inform.
const mostSavingWarnings = 5

// effectOf returns what the finding's fix does to the run. A stage that did not complete does not show
// what its work would have taken.
func effectOf(rule *Rule, p *Pass, f *Finding) profile.Effect {
	if f.Effect.Assumes != "" || rule.Effect == nil || !p.App.Ran() {
		return f.Effect
	}
	effect := rule.Effect(p, f)
	effect.Changes = slices.DeleteFunc(effect.Changes, profile.Change.Empty)
	if f.Stage != nil && f.Stage.Status != plan.StatusComplete {
		effect.Changes = nil
	}
	return effect
}

// addSavings replays the run with each finding's fix, and ranks the findings by what that saves.
func (c *Checker) addSavings(run *profile.Profile, findings []Finding) {
	if run == nil {
		return
	}
	for i := range findings {
		f := &findings[i]
		if len(f.Effect.Changes) == 0 {
			continue
		}
		saving := run.Saving(f.Effect)
		f.Saves, f.SavesTaskTime = plan.Some(max(saving.Wall, 0).Round(time.Millisecond)), max(saving.Tasks, 0)
		if c.weighs(f) {
			f.Severity = Warning // so that the saving alone ranks it
		}
	}
	Rank(findings)
	var best []*Finding
	var warnings int
	for i := range findings {
		f := &findings[i]
		if !f.Saves.Known {
			continue
		}
		for _, better := range best {
			discountOverlap(run, f, better)
		}
		if len(best) < mostSavingWarnings && f.Saves.Value > 0 {
			best = append(best, f)
		}
		if warnings < mostSavingWarnings && c.thresholds.Matters(run, f.Saves.Value) {
			warnings++
		} else if c.weighs(f) {
			f.Severity = Info
		}
	}
	Rank(findings)
}

// discountOverlap leaves a finding only what it adds to a better one in its query, if both fixes remove
// the same time from the same stages.
func discountOverlap(run *profile.Profile, f, better *Finding) {
	dropsStages := slices.ContainsFunc(better.Effect.Changes, profile.Change.Drops)
	if f.Stage == nil || f.Query != better.Query || f.Saves.Value > better.Saves.Value || dropsStages {
		return
	}
	added := max(run.Saving(better.Effect, f.Effect).Wall-better.Saves.Value, 0)
	if added < f.Saves.Value/10 {
		f.Saves.Value, f.SavesTaskTime = added.Round(time.Millisecond), 0
		f.Effect.Assumes = "the fix for " + better.Rule + ", which saves the same time, is made first"
	}
}

// weighs reports whether a finding's severity follows from its saving. It does not for a risk, for
// a severity that the user fixed, or on other data than the run's.
func (c *Checker) weighs(f *Finding) bool {
	keepsSeverity := func(rule string) bool {
		i := indexOf(c.rules, rule)
		return c.severities[rule] != 0 || i >= 0 && c.rules[i].Risk
	}
	return f.Saves.Known && f.Severity != Error && c.cost.Growth <= 1 && len(c.cost.TableGrowth) == 0 &&
		!keepsSeverity(f.Rule) && !slices.ContainsFunc(f.Related, keepsSeverity)
}

// compareSavings is positive if a comes first. A risk to the data or the result goes before any saving.
func compareSavings(a, b *Finding) int {
	if a.Severity >= Warning && a.AboutSpeed() != b.AboutSpeed() {
		if b.AboutSpeed() {
			return 1
		}
		return -1
	}
	return cmp.Compare(a.Saves.Or(-1), b.Saves.Or(-1))
}

func (d *driver) Reported() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for _, repeats := range d.merged.list {
			if !yield(repeats.worst) {
				return
			}
		}
		for _, list := range [...][]*Finding{d.unsettled, d.reported} {
			for _, f := range list {
				if !yield(f) {
					return
				}
			}
		}
	}
}
