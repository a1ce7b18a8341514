package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/gpunb/toolkit/gpunb"
)

var counterNames = [...]string{"load requests", "load sectors", "store requests", "store sectors", "shared conflicts"}

// A row is one launch as both tools count it.
type row struct {
	entry
	explain, ncu [len(counterNames)]int64
}

// near reports whether every counter is within 5% of ncu's.
func (r *row) near() bool {
	for i, want := range r.ncu {
		if got := r.explain[i]; 20*max(got-want, want-got) > want {
			return false
		}
	}
	return true
}

// compare explains each launch of the corpus, and finds it among ncu's answers.
func compare(answers io.Reader) ([]row, error) {
	reader := csv.NewReader(answers)
	reader.Comment, reader.FieldsPerRecord = '#', 1+len(metrics)
	records, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, e := range corpus() {
		i := slices.IndexFunc(records, func(record []string) bool { return record[0] == e.name })
		if i < 0 {
			return nil, fmt.Errorf("there is no answer for %q: record them again on a GPU", e.name)
		}
		var m [len(metrics)]int64
		for j := range m {
			if e.pattern && j < globalMetrics {
				continue
			}
			if m[j], err = strconv.ParseInt(records[i][1+j], 10, 64); err != nil {
				return nil, fmt.Errorf("the answer for %q: %w", e.name, err)
			}
		}
		c := gpunb.Explain(e.launch, gpunb.Unsampled()).Counters
		if e.pattern {
			c = gpunb.Counters{SharedConflicts: c.SharedConflicts}
		}
		rows = append(rows, row{
			entry:   e,
			explain: [...]int64{c.GlobalLoadRequests, c.GlobalLoadSectors, c.GlobalStoreRequests, c.GlobalStoreSectors, c.SharedConflicts},
			ncu:     [...]int64{m[0], m[1], m[2], m[3], m[4] - m[5]},
		})
	}
	return rows, nil
}
