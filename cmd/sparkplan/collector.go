package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/sparkplan/sparkplan/internal/units"
)

// spaceOutCollections lets a small heap grow to 20 MiB between garbage collections. Little outlives a plan,
// so the runtime would collect every few files, which makes checking a folder a third slower.
func spaceOutCollections() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		setNextCollection(struct{}{})
	}
}

// setNextCollection runs again after each. A heap of middling size, as of a long log's records, may grow by a
// quarter. Once it is large, it doubles as usual.
func setNextCollection(struct{}) {
	const small, large = 20 * units.MiB, 24 * units.MiB
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	live, besideHeap := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	if live > large {
		debug.SetGCPercent(100)
		debug.SetMemoryLimit(math.MaxInt64)
		return
	}
	for _, heap := range samples[2:] {
		besideHeap -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(int64(besideHeap + max(small, live+live/4)))
	runtime.AddCleanup(new(*byte), setNextCollection, struct{}{})
}
