package result

import (
	"fmt"
	"math/bits"
)

// Explanation is the part of a Diagnosis that only Explain fills in.
type Explanation struct {
	Counters Counters `json:"counters,omitzero"`
	// Kernels holds each kernel once, the one likely to take longest first.
	Kernels []KernelCounts `json:"kernels,omitempty"`
}

// Counters are what the emulator counted; gpunb.Counters defines each.
type Counters struct {
	GlobalLoadRequests   int64 `json:"globalLoadRequests,omitempty"`
	GlobalLoadSectors    int64 `json:"globalLoadSectors,omitempty"`
	GlobalStoreRequests  int64 `json:"globalStoreRequests,omitempty"`
	GlobalStoreSectors   int64 `json:"globalStoreSectors,omitempty"`
	GlobalAtomicRequests int64 `json:"globalAtomicRequests,omitempty"`
	GlobalAtomicSectors  int64 `json:"globalAtomicSectors,omitempty"`
	SharedRequests       int64 `json:"sharedRequests,omitempty"`
	SharedConflicts      int64 `json:"sharedConflicts,omitempty"`
	SharedAtomicRequests int64 `json:"sharedAtomicRequests,omitempty"`
	LocalRequests        int64 `json:"localRequests,omitempty"`
	Instructions         int64 `json:"instructions,omitempty"`
	ThreadInstructions   int64 `json:"threadInstructions,omitempty"`
	Flops                int64 `json:"flops,omitempty"`
	DoubleFlops          int64 `json:"doubleFlops,omitempty"`
	BytesRead            int64 `json:"bytesRead,omitempty"`
	BytesWritten         int64 `json:"bytesWritten,omitempty"`
}

// Add adds the counts of o to c.
func (c *Counters) Add(o Counters) {
	c.GlobalLoadRequests += o.GlobalLoadRequests
	c.GlobalLoadSectors += o.GlobalLoadSectors
	c.GlobalStoreRequests += o.GlobalStoreRequests
	c.GlobalStoreSectors += o.GlobalStoreSectors
	c.GlobalAtomicRequests += o.GlobalAtomicRequests
	c.GlobalAtomicSectors += o.GlobalAtomicSectors
	c.SharedRequests += o.SharedRequests
	c.SharedConflicts += o.SharedConflicts
	c.SharedAtomicRequests += o.SharedAtomicRequests
	c.LocalRequests += o.LocalRequests
	c.Instructions += o.Instructions
	c.ThreadInstructions += o.ThreadInstructions
	c.Flops += o.Flops
	c.DoubleFlops += o.DoubleFlops
	c.BytesRead += o.BytesRead
	c.BytesWritten += o.BytesWritten
}

// Bytes returns the distinct bytes read plus those written.
func (c *Counters) Bytes() int64 { return c.BytesRead + c.BytesWritten }

// KernelCounts sums the launches of one kernel. Its shape and occupancy are
// those of the launch likely to take longest.
type KernelCounts struct {
	Name     string `json:"name"`
	Launches int    `json:"launches"`
	Grid     [3]int `json:"grid"`
	Block    [3]int `json:"block"`

	Registers   int     `json:"registers"`             // a thread
	SharedBytes int     `json:"sharedBytes,omitempty"` // a block, static plus dynamic
	LocalBytes  int     `json:"localBytes,omitempty"`  // a thread
	Occupancy   float64 `json:"occupancy"`             // theoretical, from 0 to 1
	Limiter     string  `json:"limiter"`

	Counters Counters `json:"counters"`
	// Lines holds, by file and number, the lines that ran and short gaps between them.
	Lines []LineCounts `json:"lines,omitempty"`
	Worst *WarpAccess  `json:"worst,omitempty"` // optional
}

// LineCounts is one line of source. Its counters hold no bytes.
type LineCounts struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Source   string   `json:"source"`
	Share    float64  `json:"share,omitempty"` // of the kernel's likely cost, from 0 to 1
	Counters Counters `json:"counters,omitzero"`
}

// WarpAccess is what one warp touched in one instruction.
type WarpAccess struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Shared bool   `json:"shared,omitempty"` // else it is to global memory
	Store  bool   `json:"store,omitempty"`
	Array  string `json:"array"`
	Width  int    `json:"width"` // bytes for each lane
	// Lanes are the active ones. Their Offsets count bytes from the last multiple
	// of 128 at or before the array's start.
	Lanes   []int   `json:"lanes"`
	Offsets []int64 `json:"offsets"`
	// Cost is in sectors or, for shared memory, wavefronts. Ideal is the least for as many bytes.
	Cost  int `json:"cost"`
	Ideal int `json:"ideal"`
}

func (e *Explanation) validateExplanation() error {
	for _, k := range e.Kernels {
		if k.Worst != nil && !k.Worst.whole() {
			return fmt.Errorf("the worst access of %s is not one that a warp can make", k.Name)
		}
	}
	return nil
}

func (a *WarpAccess) whole() bool {
	if len(a.Lanes) == 0 || len(a.Lanes) > 32 || len(a.Lanes) != len(a.Offsets) || a.Width > 32 || bits.OnesCount(uint(a.Width)) != 1 {
		return false
	}
	for _, offset := range a.Offsets {
		if offset%int64(a.Width) != 0 {
			return false
		}
	}
	return true
}
