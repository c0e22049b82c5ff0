package expr

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sparkplan/sparkplan/plan"
)

func TestTheColumnIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index columnIndex
	var added []*plan.Column
	want := map[int]*plan.Column{}
	for range 20_000 {
		id := (random.IntN(9)-2)*len(index.slots) + random.IntN(4) // ids that share slots, and masked ones
		require.Same(t, want[id], index.get(id), id)
		switch last := len(added) - 1; {
		case last >= 0 && random.IntN(3) == 0:
			index.remove(added[last])
			delete(want, added[last].ID)
			added = added[:last]
		case want[id] == nil:
			want[id] = &plan.Column{ID: id}
			index.add(want[id])
			added = append(added, want[id])
		}
	}
}
