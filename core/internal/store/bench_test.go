package store

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// BenchmarkBySize shows how the cost of a step grows with what is stored.
func BenchmarkBySize(b *testing.B) {
	for _, size := range []int{1000, 1_000_000} {
		c, r := mustOpen(b, b.TempDir()), rand.New(rand.NewPCG(1, 0))
		assign(c.log, value.Tuple(value.Elements(value.Interval(1, int64(size)))...))
		fill(b, c, size)
		run := func(name string, step func()) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					step()
				}
			})
		}
		run("ReadUncached", func() {
			c.table.(*orderedMap).clean = cache{}
			c.table.Value().At(value.String(doomedKey(r.IntN(size))))
		})
		run("ReadTen", func() { value.MapRange(c.table.Value(), value.Range{Lo: doomedKey(r.IntN(size))}, 10) })
		run("PutAndCommit", func() {
			assign(c.table, value.MapPut(c.table.Value(), value.String(doomedKey(r.IntN(size))), value.True))
			must(b, c.Commit())
		})
		run("AppendAndCommit", func() {
			assign(c.log, value.Append(c.log.Value(), value.True))
			must(b, c.Commit())
		})
		must(b, c.Close())
	}
}
