package result

// Explanation is the part of a Diagnosis that only Explain fills in.
type Explanation struct {
	Counters Counters `json:"counters,omitzero"`
}

// Counters are summed over launches.
type Counters struct {
	GlobalLoadRequests  int64 `json:"globalLoadRequests"`
	GlobalLoadSectors   int64 `json:"globalLoadSectors"`
	GlobalStoreRequests int64 `json:"globalStoreRequests"`
	GlobalStoreSectors  int64 `json:"globalStoreSectors"`
	SharedConflicts     int64 `json:"sharedConflicts"`
}

func (e *Explanation) validateExplanation() error { return nil }
