package plan_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sparkplan/sparkplan/internal/testing/plantest"
	"github.com/sparkplan/sparkplan/plan"
)

func TestAllYieldsEachOperatorOfAFamilyThatRuns(t *testing.T) {
	var joins, python, windowed int
	for _, path := range plantest.Glob(t, "plans/*/*/formatted.txt") {
		for _, p := range plantest.ParseAll(t, plantest.Text(t, path)) {
			p.Link() // a second time
			joins += assertFamily[plan.Join](t, p)
			python += assertFamily[plan.Python](t, p)
			windowed += assertFamily[plan.Windowed](t, p)
		}
	}
	assert.Positive(t, min(joins, python, windowed))
}

func TestAPythonWindowIsInTwoFamilies(t *testing.T) {
	p := plan.New(&plan.PythonWindow{})
	assert.Equal(t, 1, assertFamily[plan.Python](t, p))
	assert.Equal(t, 1, assertFamily[plan.Windowed](t, p))
}

// assertFamily returns how many operators the family has.
func assertFamily[T plan.Node](t *testing.T, p *plan.Plan) int {
	t.Helper()
	var want []T
	for _, n := range p.Nodes {
		if member, ok := n.(T); ok {
			want = append(want, member)
		}
	}
	assert.Equal(t, want, slices.Collect(plan.All[T](p)))
	return len(want)
}
