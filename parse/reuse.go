package parse

import (
	"strings"

	"github.com/sparkplan/sparkplan/parse/internal/operator"
	"github.com/sparkplan/sparkplan/plan"
)

// exchangeKey identifies an exchange as a reuse names it: by operator id in
// formatted mode, else by plan id, and in Spark 2 by its whole line.
type exchangeKey struct {
	id   int
	text string
}

// linkReuses gives each reuse among the operators its target among them.
func (b *builder) linkReuses(operators []plan.Node) {
	if len(b.reuses) == 0 {
		return
	}
	targets := make(map[exchangeKey]plan.Node, len(operators))
	for _, n := range operators {
		key := exchangeKey{id: n.Op().ID}
		if !b.formatted {
			key = keyOfLine(n.Op().Text)
		}
		if n.Op().Kind != plan.KindReusedExchange && targets[key] == nil && key != (exchangeKey{}) {
			targets[key] = n
		}
	}
	for _, n := range operators {
		reuse, ok := n.(*plan.ReusedExchange)
		if !ok {
			continue
		}
		key := b.reuses[reuse]
		if target := plan.Unwrap(targets[key]); plan.IsExchange(target) {
			reuse.Target = target
		} else if key.id != 0 && b.formatted {
			b.gap(plan.GapOperators, reuse.Pos)
		}
	}
}

// noteReuse remembers which exchange a reuse names, since it may come later in the text.
func (b *builder) noteReuse(reuse *plan.ReusedExchange, d *details) {
	if b.reuses == nil {
		b.reuses = map[*plan.ReusedExchange]exchangeKey{}
	}
	if d != nil {
		b.reuses[reuse] = exchangeKey{id: d.Reuses}
	} else if !b.formatted {
		line := strings.TrimPrefix(reuse.Text[len(reuse.Name):], " ")
		if strings.HasPrefix(line, "[") {
			_, line, _ = strings.Cut(line, "], ")
		}
		b.reuses[reuse] = keyOfLine(line)
	}
}

func keyOfLine(line string) exchangeKey {
	if id := operator.PlanID(line); id != 0 {
		return exchangeKey{id: id}
	}
	return exchangeKey{text: line}
}
