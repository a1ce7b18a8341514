package cudalib

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func touch(t *testing.T, root string, names ...string) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFindPrefersSetupThenToolkit(t *testing.T) {
	install, toolkit := t.TempDir(), t.TempDir()
	t.Setenv("GPUNB_CUDA", "")
	t.Setenv("GPUNB_HOME", install)
	t.Setenv("CUDA_HOME", toolkit)
	touch(t, toolkit, "lib64/libsample.so.13", "include/cuda_fp16.h", "include/cccl/x")
	lib, err := Search("sample").For(Target{})
	want := []string{filepath.Join(toolkit, "include"), filepath.Join(toolkit, "include/cccl")}
	if err != nil || lib.Major != 13 || !slices.Equal(lib.Includes(), want) {
		t.Fatalf("got %+v with %q, %v", lib, lib.Includes(), err)
	}
	touch(t, install, "env/lib/libsample.so.12")
	if lib, err = Search("sample").For(Target{}); err != nil || lib.Major != 12 || lib.Includes() != nil {
		t.Fatalf("got %+v, %v; want set-up's copy, with no headers", lib, err)
	}
}

func TestForcedToolkitHasNoFallback(t *testing.T) {
	toolkit := t.TempDir()
	touch(t, toolkit, "lib64/libsample.so.12")
	t.Setenv("CUDA_HOME", toolkit)
	t.Setenv("GPUNB_CUDA", t.TempDir())
	if _, err := Find("sample"); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "GPUNB_CUDA") {
		t.Fatalf("got %v", err)
	}
}

func TestVersionIsReadFromFileNames(t *testing.T) {
	for want, files := range map[Version][]string{
		{12, 8}:  {"lib/libnvrtc.so.12.8.93", "lib/libnvrtc-builtins.so.12.1"},
		{12, 10}: {"lib/libnvrtc.so.12", "lib/libnvrtc-builtins.so.12.10"},
		{12, -1}: {"lib/libnvrtc.so.2025.2.1"},
	} {
		root := t.TempDir()
		touch(t, root, files...)
		_ = os.Symlink(filepath.Base(files[0]), filepath.Join(root, "lib/libnvrtc.so.12")) // unless that is the file
		if err := os.Symlink("lib", filepath.Join(root, "lib64")); err != nil {
			t.Fatal(err)
		}
		t.Setenv("GPUNB_CUDA", root)
		if got := Search("nvrtc").List; len(got) != 1 || got[0].Version != want {
			t.Errorf("%q: got %v, want one copy of %v", files, got, want)
		}
	}
}

func TestForTakesTheFirstThatServes(t *testing.T) {
	v13, v120, v129 := Library{"a", Version{13, 0}}, Library{"b", Version{12, 0}}, Library{"c", Version{12, 9}}
	for _, c := range []struct {
		have   []Library
		target Target
		want   string // a path, or part of the error
	}{
		{[]Library{v13, v120}, Target{Arch: 75, Driver: 13}, "a"},
		{[]Library{v13, v120}, Target{Arch: 70}, "b"},
		{[]Library{v13, v120}, Target{Arch: 90, Driver: 12}, "b"},
		{[]Library{v120, v13, v129}, Target{Arch: 120, Driver: 12}, "c"},
		{[]Library{{"d", Version{12, -1}}}, Target{Arch: 120}, "d"},
		{[]Library{v120, v129}, Target{Arch: 90, Go: true}, "c"},
		{[]Library{{"d", Version{12, 8}}}, Target{Arch: 90, Go: true}, "CUDA 12.8 cannot compile kernels written in Go, which need 12.9"},
		{[]Library{v13}, Target{Arch: 61}, "a will not do, as CUDA 13.0 no longer supports compute capability 6.1"},
		{[]Library{v13}, Target{Arch: 86, Driver: 12}, "needs driver 580"},
		{[]Library{v120}, Target{Arch: 120}, "CUDA 12.0 does not know compute capability 12.0, which needs 12.8"},
		{[]Library{v129}, Target{Arch: 110}, "which needs 13.0"},
		{[]Library{v129}, Target{Arch: 75, Driver: 11}, "needs driver 525"},
	} {
		lib, err := Copies{List: c.have}.For(c.target)
		if fails := len(c.want) > 1; !fails && lib.Path != c.want || fails && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%v for %+v: got %q, %v; want %q", c.have, c.target, lib.Path, err, c.want)
		}
	}
}
