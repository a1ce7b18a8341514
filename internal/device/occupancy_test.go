package device

import "testing"

func TestOccupancy(t *testing.T) {
	for _, c := range []struct {
		card            Card
		res             Resources
		threads, shared int
		want            Occupancy
	}{
		{H100, Resources{Registers: 16}, 256, 0, Occupancy{8, 1, "threads"}},
		{H100, Resources{Registers: 16}, 32, 0, Occupancy{32, 0.5, "blocks"}},
		{H100, Resources{Registers: 33}, 256, 0, Occupancy{6, 0.75, "registers"}},
		{H100, Resources{Registers: 128}, 1024, 0, Occupancy{0, 0, "registers"}},
		{H100, Resources{Registers: 16, StaticShared: 14 << 10}, 256, 100 << 10, Occupancy{1, 0.125, "shared memory"}},
		{T4, Resources{Registers: 16, StaticShared: 32 << 10}, 128, 0, Occupancy{2, 0.25, "shared memory"}},
	} {
		if got := c.card.Occupancy(c.res, c.threads, c.shared); got != c.want {
			t.Errorf("%s, %+v, %d threads: got %+v, want %+v", c.card.Name, c.res, c.threads, got, c.want)
		}
	}
}

func TestThreadLimit(t *testing.T) {
	for res, want := range map[Resources]int{
		{Registers: 64}:                  1024,
		{Registers: 65}:                  896,
		{Registers: 255}:                 256,
		{Registers: 32, MaxThreads: 128}: 128,
	} {
		if got := res.ThreadLimit(); got != want {
			t.Errorf("%+v: got %d, want %d", res, got, want)
		}
	}
}
