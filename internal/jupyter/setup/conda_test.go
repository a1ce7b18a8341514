package setup

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// fakeConda leaves only a stand-in for micromamba on PATH, and returns its folder.
// The stand-in logs its arguments to "calls", and fails half-way if "fail" exists.
func fakeConda(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	write(t, filepath.Join(bin, "micromamba"), `#!/bin/sh
PATH='`+os.Getenv("PATH")+`' here=${0%/*} all=$*
echo "$all" >>"$here/calls"
while [ "$1" != --prefix ]; do shift; done
[ ! -e "$2" ] || exit 9
mkdir -p "$2/bin"
case $all in *jupyterlab*) touch "$2/bin/jupyter-lab" ;; esac
[ ! -e "$here/fail" ] || exit 1
case $all in *nbclient*) touch "$2/bin/jupyter-execute" ;; esac
case $all in *--no-deps*libcurand-dev*)
	mkdir -p "$2/targets/any/include"
	touch "$2/targets/any/include/curand_kernel.h"
esac
case $all in *cuda-nvrtc*)
	mkdir -p "$2/lib" "$2/include" "$2/conda-meta" "$here/pkg/info/licenses"
	touch "$2/lib/libnvrtc.so.12" "$2/lib/libnvrtc-builtins.so.12.9" "$2/include/cuda_fp16.h"
	echo terms >"$here/pkg/info/licenses/LICENSE"
	echo '{"name": "cuda-nvrtc", "extracted_package_dir": "'$here'/pkg"}' >"$2/conda-meta/cuda-nvrtc-12.9.json"
esac
`)
	write(t, filepath.Join(bin, "calls"), "")
	t.Setenv("PATH", bin)
	t.Setenv("MAMBA_EXE", "")
	t.Setenv("CONDA_EXE", "")
	t.Setenv("GPUNB_CARD", "")
	fakeToolkit(t, "12090")
	return bin
}

func calls(t *testing.T, bin string) []string {
	t.Helper()
	return strings.FieldsFunc(read(t, filepath.Join(bin, "calls")), func(r rune) bool { return r == '\n' })
}

var everything = Needs{Lab: true, Run: true}

func TestInstallsOnceHoweverManyAsk(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	var wg sync.WaitGroup
	for range 4 {
		other := *s
		other.working = maps.Clone(s.working)
		wg.Go(func() {
			if err := other.ensureParts(t.Context(), everything); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	got := calls(t, bin)
	if len(got) != 1 || !strings.HasSuffix(got[0], "--override-channels --channel conda-forge jupyterlab>=4 nbclient") {
		t.Errorf("conda was run as %q; want once, for Jupyter alone", got)
	}
}

func TestHalfMadeEnvironmentIsInvisibleAndReplaced(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	write(t, filepath.Join(bin, "fail"), "")
	if err := s.ensureParts(t.Context(), everything); err == nil || !strings.Contains(err.Error(), "micromamba create failed") {
		t.Fatalf("got %v; want conda's failure", err)
	}
	if path, err := s.Jupyter(t.Context(), "jupyter-lab"); err == nil {
		t.Errorf("the unfinished %s counts as installed", path)
	}
	if err := os.Remove(filepath.Join(bin, "fail")); err != nil {
		t.Fatal(err)
	}
	if err := s.ensureParts(t.Context(), everything); err != nil {
		t.Fatal(err)
	}
}

func TestEnvironmentGrowsAndIsRepaired(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	if err := s.ensureParts(t.Context(), Needs{Run: true}); err != nil {
		t.Fatal(err)
	}
	inUse, _ := filepath.EvalSymlinks(filepath.Join(s.Env, "bin/jupyter-execute"))
	if err := s.ensureParts(t.Context(), Needs{Lab: true}); err != nil {
		t.Fatal(err)
	}
	if m := s.missing(t.Context(), everything); m != nil {
		t.Errorf("growing lost %s", m[0].name)
	}
	if !exists(inUse) {
		t.Error("the old environment, in which a run may be going on, is gone")
	}
	if err := os.Remove(filepath.Join(s.Env, "bin/jupyter-lab")); err != nil {
		t.Fatal(err)
	}
	if err := s.ensureParts(t.Context(), everything); err != nil || len(calls(t, bin)) != 3 {
		t.Errorf("repair: %v after calls %q", err, calls(t, bin))
	}
}

func TestCurandJoinsAnInstallWithoutChangingIt(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	write(t, filepath.Join(bin, "nvdisasm"), "#!/bin/sh\n")
	ensure := func() {
		t.Helper()
		if err := s.ensureParts(t.Context(), Needs{SASS: true}); err != nil {
			t.Fatal(err)
		}
	}
	write(t, filepath.Join(bin, "fail"), "")
	if ensure(); len(s.missing(t.Context(), Needs{SASS: true})) != 1 {
		t.Error("a failed install counts as one")
	}
	if err := os.Remove(filepath.Join(bin, "fail")); err != nil {
		t.Fatal(err)
	}
	ensure()
	ensure()
	where, err := findCurand(t.Context(), s)
	if err != nil || !strings.HasPrefix(where, s.Install) || exists(s.Env) || len(calls(t, bin)) != 2 {
		t.Errorf("got %s, %v after calls %q", where, err, calls(t, bin))
	}
	own := filepath.Join(os.Getenv("GPUNB_CUDA"), "include/curand_kernel.h")
	write(t, own, "")
	if where, _ := findCurand(t.Context(), s); where != own {
		t.Errorf("got %s, want the toolkit's own", where)
	}
}

func TestUsesTheJupyterThatWorks(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	write(t, filepath.Join(bin, "jupyter-execute"), "#!/bin/sh\n")
	write(t, filepath.Join(bin, "jupyter-lab"), "#!/bin/sh\nexit 127\n")
	if err := s.ensureParts(t.Context(), Needs{Run: true}); err != nil || exists(s.Install) {
		t.Errorf("with nothing missing: error %v, install folder made %v", err, exists(s.Install))
	}
	if err := s.ensureParts(t.Context(), everything); err != nil {
		t.Fatal(err)
	}
	if got := calls(t, bin); len(got) != 1 || !strings.HasSuffix(got[0], "conda-forge jupyterlab>=4") {
		t.Errorf("conda was run as %q; want it to replace the broken JupyterLab alone", got)
	}
}

func TestNamesWhatCannotBeInstalled(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	t.Setenv("GPUNB_CUDA", t.TempDir())
	err := s.ensureParts(t.Context(), Needs{})
	if err == nil || !strings.Contains(err.Error(), "unset GPUNB_CUDA") || len(calls(t, bin)) != 0 {
		t.Errorf("with an empty GPUNB_CUDA: %v after calls %q", err, calls(t, bin))
	}

	fakeToolkit(t, "12090")
	t.Setenv("PATH", t.TempDir())
	err = s.ensureParts(t.Context(), everything)
	if !errors.Is(err, errNoConda) || !strings.Contains(err.Error(), "JupyterLab") {
		t.Errorf("with no conda: %v", err)
	}
}

func TestOptionalPartsOnlyWarn(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	write(t, filepath.Join(bin, "cc"), "")
	var progress strings.Builder
	s.progress, s.Go.Compiler = &progress, "cc"
	if err := s.ensureParts(t.Context(), Needs{GPU: true}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(progress.String(), "warning: CUPTI") || !strings.Contains(progress.String(), "warning: cuBLAS") {
		t.Errorf("no warnings in %q", progress.String())
	}
}

func TestAddsAnNVRTCForGoToAnOldToolkit(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	toolkit := fakeToolkit(t, "12040")
	write(t, filepath.Join(toolkit, "lib64/libnvrtc-builtins.so.12.4"), "")
	t.Setenv("GPUNB_DEVICE", "emu")
	var progress strings.Builder
	s.progress = &progress
	if err := s.ensureParts(t.Context(), Needs{SASS: true}); err != nil || !strings.Contains(progress.String(), "CUDA 12.4 cannot compile kernels written in Go") {
		t.Errorf("confined to that toolkit: %v, and %q", err, &progress)
	}

	t.Setenv("GPUNB_CUDA", "")
	t.Setenv("CUDA_HOME", toolkit)
	if err := s.ensureParts(t.Context(), Needs{SASS: true}); err != nil {
		t.Fatal(err)
	}
	if where, err := findNVRTC(true)(t.Context(), s); err != nil || strings.HasPrefix(where, toolkit) {
		t.Errorf("got %s, %v after calls %q", where, err, calls(t, bin))
	}
}

func TestReplacesAnNVRTCThatCannotServeTheCard(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	toolkit := fakeToolkit(t, "13000")
	t.Setenv("GPUNB_DEVICE", "emu")
	if err := s.ensureParts(t.Context(), Needs{}); err != nil {
		t.Fatalf("CUDA 13 for the default card: %v", err)
	}
	t.Setenv("GPUNB_CARD", "V100")
	const why = "CUDA 13 no longer supports compute capability 7.0"
	items := s.Diagnose(t.Context(), false)
	if item := items[slices.IndexFunc(items, func(i Item) bool { return i.Name == "NVRTC" })]; item.Found || !strings.Contains(item.Detail, why) {
		t.Errorf("doctor says %+v", item)
	}
	if err := s.ensureParts(t.Context(), Needs{}); err == nil || !strings.Contains(err.Error(), why) || len(calls(t, bin)) != 0 {
		t.Errorf("confined to that toolkit: %v after calls %q", err, calls(t, bin))
	}

	t.Setenv("GPUNB_CUDA", "")
	t.Setenv("CUDA_HOME", toolkit)
	if err := s.ensureParts(t.Context(), Needs{}); err != nil {
		t.Fatal(err)
	}
	// The machine itself may have a toolkit that serves.
	if where, err := findNVRTC(false)(t.Context(), s); err != nil || strings.HasPrefix(where, toolkit) {
		t.Errorf("got %s, %v after calls %q", where, err, calls(t, bin))
	}
}

func TestLicenceIsNamedAndKept(t *testing.T) {
	s := newSite(t)
	bin := fakeConda(t)
	var progress strings.Builder
	s.progress = &progress
	write(t, filepath.Join(s.Install, "setup.lock"), "")
	if err := s.createEnv(t.Context(), parts[2:3]); err != nil || strings.Contains(progress.String(), "licence") {
		t.Fatalf("with nothing of NVIDIA's: %v, %q", err, progress.String())
	}
	if err := s.createEnv(t.Context(), parts[:1]); err != nil {
		t.Fatal(err)
	}
	s.tellLicence()
	if n := strings.Count(progress.String(), "under NVIDIA's licence"); n != 1 {
		t.Errorf("said %d times in %q", n, progress.String())
	}
	dir := filepath.Join(s.Env, "share/licenses/nvidia")
	for _, step := range []struct{ lose, want string }{{filepath.Join(bin, "pkg"), dir}, {dir, "https://docs.nvidia.com"}} {
		if text := read(t, filepath.Join(dir, "cuda-nvrtc/LICENSE")); text != "terms\n" {
			t.Errorf("kept %q", text)
		}
		if err := os.RemoveAll(step.lose); err != nil {
			t.Fatal(err)
		}
		progress.Reset()
		s.toldLicence = false
		if s.tellLicence(); !strings.Contains(progress.String(), "see "+step.want) {
			t.Errorf("without %s: %q", step.lose, progress.String())
		}
	}
}
