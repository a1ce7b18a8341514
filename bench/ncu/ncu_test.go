package main

import (
	"bytes"
	"slices"
	"testing"
)

// differing are the kernels whose differences from ncu docs/explain.md explains.
var differing = []string{"histogram_shared", "sparse_rows"}

func TestCountersAgreeWithNsightCompute(t *testing.T) {
	rows, err := compare(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range rows {
		if r.near() == slices.Contains(differing, r.name) || r.pattern && r.explain != r.ncu {
			t.Errorf("%s: %q are %v, and ncu's are %v", r.name, counterNames, r.explain, r.ncu)
		}
	}
}
