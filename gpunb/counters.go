package gpunb

import "github.com/gpunb/toolkit/internal/result"

// Counters follow Nsight Compute.
type Counters struct {
	GlobalLoadRequests, GlobalLoadSectors, GlobalStoreRequests, GlobalStoreSectors, SharedConflicts int64
}

func countersOf(c result.Counters) Counters { return Counters(c) }
