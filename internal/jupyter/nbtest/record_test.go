package nbtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/result/recording"
	"github.com/gpunb/toolkit/internal/result/store"
	"github.com/gpunb/toolkit/internal/result/store/storetest"
)

const recorded = `import "github.com/gpunb/toolkit/gpunb"
var spin = gpunb.Source("__global__ void k(const int* rounds, float* y) { float v = *y; for (int i = 0; i < *rounds; i++) v = v * v + 0.25f; y[1] = v; }").Kernel("k")
func onCPU() { time.Sleep(time.Microsecond) }
%%
rounds, y := gpunb.FromSlice([]int32{1000}), gpunb.Zeros[float32](2)
race := gpunb.Compare(gpunb.Budget(time.Millisecond), gpunb.Case("GPU", func() { spin.Launch(gpunb.Grid(1, 1), rounds, y) }), gpunb.Case("CPU", onCPU))
gpunb.Record("race", race).Save(os.Getenv("LIVE"))
gpunb.Claims(gpunb.Claim("quick", "", gpunb.Measured("race", "GPU")).AtMost(1)).Show()`

func TestARecordingAfterTheGoIsEdited(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "live.json")
	Run(t, Write(t, recorded), "GPUNB_DEVICE=emu", "LIVE="+saved)
	live, err := store.Load(saved)
	if err != nil {
		t.Fatal(err)
	}
	kernel := live.Timings()[0]
	gpu := storetest.Comparison("race", storetest.Case("GPU", result.GPU, kernel.Median().Value, 20), storetest.Case("CPU", result.CPU, 0.77, 20))
	gpu.Cases[0].Wall = storetest.Case("", result.CPU, kernel.Series(result.Wall).Median.Value, 20).Wall
	gpu.Cell, gpu.Cases[0].Asked = live.Head().Cell, kernel.Asked

	shown, cpuTime := "the same work from an earlier run", fmt.Sprintf(" %.0f ms", 1e3*gpu.Cases[1].Median().Value)
	edits := []struct{ from, to, want, absent string }{
		{"%%", "func unused() {}\nvar later = 1\n%%\n// A comment.", cpuTime, "Not measured"},
		{"", "", "recorded on a GPU", "before your edit"},
		{"Microsecond", "Nanosecond", "Recorded before your edit", cpuTime},
		{"Microsecond", "Nanosecond", "Claims do not use them", "recorded on a GPU"},
		{"1000", "100000", "the prediction is far from what was recorded", shown},
		{"{ spin.", "{ time.Sleep(5 * time.Millisecond); spin.", "the prediction is far from what was recorded", "Recorded before"},
	}
	var cells []string
	for _, e := range edits {
		cells = append(cells, strings.Replace(recorded, e.from, e.to, 1))
	}
	path := Write(t, cells...)
	data, err := store.Encode(gpu)
	if file := recording.Path(filepath.Dir(path), "race"); err != nil || os.Mkdir(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, data, 0o644) != nil {
		t.Fatal("cannot write the recording", err)
	}
	for i, c := range Run(t, path, "GPUNB_DEVICE=emu", "LIVE="+saved).Cells {
		if text := strings.Join(strings.Fields(c.Text()), " "); !strings.Contains(text, edits[i].want) || strings.Contains(text, edits[i].absent) {
			t.Errorf("want %q and no %q in:\n%s", edits[i].want, edits[i].absent, c.Text())
		}
	}
}
