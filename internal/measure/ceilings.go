package measure

import (
	"errors"
	"slices"

	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/result"
)

const (
	copyBytes    = 512 << 20 // far more than any cache
	blockThreads = 256
	vectorBytes  = 16
	fmaRounds    = 256
	fmaPerRound  = 256 // as in rig.cu
)

// topRates returns the card's ceilings, which are measured once a process. If
// the user's arrays leave no room for that, only the theoretical one is known.
func (r *rig) topRates() (result.Ceilings, error) {
	if r.ceilings == nil {
		c := result.Ceilings{Theoretical: r.engine.Info.Bandwidth}
		if err := r.measureCeilings(&c); errors.Is(err, device.ErrOutOfMemory) {
			return c, nil
		} else if err != nil {
			return c, r.engine.Blame(err)
		}
		r.ceilings = &c
	}
	return *r.ceilings, nil
}

func (r *rig) measureCeilings(c *result.Ceilings) (err error) {
	const blockBytes = blockThreads * vectorBytes
	blocks := min(copyBytes, r.engine.Info.Memory/32) / blockBytes
	bytes := blocks * blockBytes
	src, err := r.engine.Device.Alloc(2 * bytes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.engine.Device.Free(src)) }()

	// 0x21 bytes are a tiny number in both precisions, and unlike zeros cost a real copy's power.
	if err := r.stream.Memset(src, 0x21, bytes); err != nil {
		return err
	}
	fullGrid := r.engine.Info.SMs * r.engine.Info.ThreadsPerSM / blockThreads
	flops := 2 * fmaPerRound * fmaRounds * blockThreads * float64(fullGrid)
	if c.Float32, err = r.bestRate(flops, "fma32", fullGrid, uint64(src), fmaRounds); err != nil {
		return err
	}
	// Most cards are 32 or 64 times slower in double precision.
	if c.Float64, err = r.bestRate(flops/4, "fma64", fullGrid, uint64(src), fmaRounds/4); err != nil {
		return err
	}
	c.Copy, err = r.bestRate(2*float64(bytes), "copy", int(blocks), uint64(src)+uint64(bytes), uint64(src))
	return err
}

// bestRate returns amount over the shortest of a few runs of a kernel.
func (r *rig) bestRate(amount float64, kernel string, blocks int, args ...uint64) (float64, error) {
	run := func() error { return r.launch(r.stream, kernel, blocks, blockThreads, args...) }
	if err := run(); err != nil {
		return 0, err
	}
	overhead, err := r.overhead()
	if err != nil {
		return 0, err
	}
	samples, err := r.readings(3, run)
	if err != nil {
		return 0, err
	}
	return amount / max(slices.Min(samples)-overhead, tick), nil
}
