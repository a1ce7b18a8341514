package report_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/internal/report"
	"github.com/gpunb/toolkit/internal/result"
)

func explanation(k result.KernelCounts) *result.Diagnosis {
	return &result.Diagnosis{Tool: result.Explain, Card: "H100", Explanation: result.Explanation{Kernels: []result.KernelCounts{k}}}
}

func TestALongListingKeepsItsHottestLines(t *testing.T) {
	k := result.KernelCounts{Name: "k"}
	for line := 1; line <= 1000; line++ {
		k.Lines = append(k.Lines, result.LineCounts{File: "k.cu", Line: line, Source: "cold();", Share: 0.0005})
	}
	k.Lines[700].Source, k.Lines[700].Share = "hot();", 0.5
	if text := report.Text(explanation(k)); !strings.Contains(text, "hot();") || strings.Count(text, "\n") > 150 {
		t.Errorf("got:\n%s", text)
	}
}

func TestOnlyAnAccessThatAWarpCanMakeIsDrawn(t *testing.T) {
	for _, c := range []struct {
		access result.WarpAccess
		valid  bool
	}{
		{result.WarpAccess{Width: 1, Lanes: []int{0, 31}, Offsets: []int64{3, 1 << 40}}, true},
		{result.WarpAccess{Width: 16, Lanes: []int{0, 1, 2}, Offsets: []int64{0, 0, 128}, Shared: true, Cost: 2, Ideal: 1}, true},
		{result.WarpAccess{Width: 4}, false},
		{result.WarpAccess{Width: 0, Lanes: []int{0}, Offsets: []int64{0}}, false},
		{result.WarpAccess{Width: 4, Lanes: []int{0}, Offsets: []int64{0, 4}}, false},
	} {
		err := report.Save(explanation(result.KernelCounts{Name: "k", Worst: &c.access}), filepath.Join(t.TempDir(), "a.svg"))
		if c.valid != (err == nil) {
			t.Errorf("%+v: %v", c.access, err)
		}
	}
}
