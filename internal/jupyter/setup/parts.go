package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/nvdisasm"
	"github.com/gpunb/toolkit/internal/nvidia/probe"
)

// Needs says what a command is about to use, beyond the kernel itself.
type Needs struct {
	Lab    bool // JupyterLab, and gopls for its completion
	Run    bool // nbclient
	Export bool // nbconvert, which JupyterLab brings too
	SASS   bool // nvdisasm, and the other extras: cuRAND's headers, and an NVRTC new enough for Go
	GPU    bool // what builds and measures for a GPU
}

// A part is something that the machine may have, and that conda-forge has otherwise.
type part struct {
	name     string
	purpose  string
	packages []string
	wanted   func(Needs) bool
	optional bool // only a feature is lost without it
	library  bool // found by cudalib, which GPUNB_CUDA confines to one toolkit
	// install, if not nil, keeps the part outside the environment.
	install func(context.Context, *Site) error
	find    func(context.Context, *Site) (where string, err error)
}

// obstacle says what to do if installing the part would not help, and is otherwise empty.
func (p part) obstacle() string {
	if !p.library {
		return ""
	}
	for _, t := range targets() {
		if err := cudaRelease.Serves(t); err != nil {
			return fmt.Sprintf("what set-up installs cannot help, as %v: install a driver and toolkit that serve this GPU, or set GPUNB_DEVICE=emu", err)
		}
	}
	if os.Getenv("GPUNB_CUDA") != "" {
		return "unset GPUNB_CUDA, then run gpunb setup"
	}
	return ""
}

// targets returns what the CUDA libraries must serve: the GPU in use with its driver, and
// the card that the emulator stands for.
func targets() (list []cudalib.Target) {
	if UsesGPU() {
		list = append(list, cudalib.Target{Arch: probe.Chosen().Arch, Driver: probe.Driver()})
	}
	c, _ := card.Assumed() // a wrong name is reported elsewhere
	return append(list, cudalib.Target{Arch: cmp.Or(c, card.Default()).Arch()})
}

// Arch returns the architecture of the GPU in use, or else of the card that the emulator stands for.
func Arch() int { return targets()[0].Arch }

// cudaRelease is the last whose cuda.h gorgonia.org/cu compiles with, and the last that
// serves every card. What is built with it also runs on CUDA 13 drivers.
var cudaRelease = cudalib.Version{Major: 12, Minor: 9}

var cudaVersion = "cuda-version=" + cudaRelease.String()

// condaPlatform is conda's name for this machine.
var condaPlatform = map[string]string{"amd64": "linux-64", "arm64": "linux-aarch64"}[runtime.GOARCH]

var driverPackages = []string{cudaVersion, "cuda-cudart-dev_" + condaPlatform, "cuda-driver-dev_" + condaPlatform}

var nvrtcPackages = append([]string{"cuda-nvrtc", "cuda-cccl_" + condaPlatform, "cuda-crt-dev_" + condaPlatform}, driverPackages...)

var parts = []part{
	{
		name: "NVRTC", purpose: "compiles kernels",
		packages: nvrtcPackages,
		wanted:   func(Needs) bool { return true },
		library:  true, find: findNVRTC(false),
	},
	{
		name: "NVRTC for Go", purpose: "compiles kernels written in Go", packages: nvrtcPackages,
		wanted: func(n Needs) bool { return n.SASS }, optional: true, library: true, find: findNVRTC(true),
	},
	{
		name: "JupyterLab", purpose: "serves gpunb lab", packages: []string{"jupyterlab>=4"},
		wanted: func(n Needs) bool { return n.Lab },
		find:   findJupyter("jupyter-lab"),
	},
	{
		name: "nbclient", purpose: "serves gpunb run", packages: []string{"nbclient"},
		wanted: func(n Needs) bool { return n.Run },
		find:   findJupyter("jupyter-execute"),
	},
	{
		name: "nbconvert", purpose: "serves gpunb export", packages: []string{"nbconvert-core"},
		wanted: func(n Needs) bool { return n.Export },
		find:   findJupyter("jupyter-nbconvert"),
	},
	{
		name: "nvdisasm", purpose: "lists a kernel's SASS", packages: []string{cudaVersion, "cuda-nvdisasm"},
		wanted: func(n Needs) bool { return n.SASS }, optional: true,
		find: func(context.Context, *Site) (string, error) { return nvdisasm.Find() },
	},
	{
		name: "cuRAND", purpose: "gives kernels curand_kernel.h",
		wanted: func(n Needs) bool { return n.SASS }, optional: true, install: installCurand, find: findCurand,
	},
	{
		name: "cuda.h", purpose: "builds cells for the GPU", packages: driverPackages, wanted: wantsGPU,
		find: func(_ context.Context, s *Site) (string, error) {
			dir, err := s.driverHeaderDir()
			return filepath.Join(dir, "cuda.h"), err
		},
	},
	{
		name: "C compiler", purpose: "builds cells for the GPU", packages: []string{"gcc"}, wanted: wantsGPU,
		find: func(_ context.Context, s *Site) (string, error) { return s.compiler() },
	},
	{
		name: "CUPTI", purpose: "times kernels in Profile", packages: []string{cudaVersion, "cuda-cupti"},
		wanted: wantsGPU, optional: true, library: true, find: findLibrary("cupti"),
	},
	{
		name: "cuBLAS", purpose: "is the reference matrix product", packages: []string{cudaVersion, "libcublas"},
		wanted: wantsGPU, optional: true, library: true, find: findLibrary("cublas"),
	},
}

func wantsGPU(n Needs) bool { return n.GPU }

func findLibrary(name string) func(context.Context, *Site) (string, error) {
	return func(context.Context, *Site) (string, error) {
		lib, err := cudalib.Find(name)
		return lib.Path, err
	}
}

// findNVRTC names the compiler for the first target, if every target has one.
func findNVRTC(forGo bool) func(context.Context, *Site) (string, error) {
	return func(context.Context, *Site) (where string, err error) {
		copies := cudalib.Search("nvrtc")
		for _, t := range targets() {
			t.Go = forGo
			lib, err := copies.For(t)
			if err != nil {
				return "", err
			}
			if lib.Includes() == nil {
				return "", fmt.Errorf("%s has no CUDA headers beside it", lib.Path)
			}
			where = cmp.Or(where, lib.Path)
		}
		return where, nil
	}
}

func findJupyter(name string) func(context.Context, *Site) (string, error) {
	return func(ctx context.Context, s *Site) (string, error) {
		command, err := s.Jupyter(ctx, name)
		if err != nil {
			return "", err
		}
		return command[len(command)-1], nil
	}
}

// Jupyter returns the command line that starts one of Jupyter's programs, such as
// jupyter-lab: the environment's, or else the one on PATH.
func (s *Site) Jupyter(ctx context.Context, name string) ([]string, error) {
	if script := filepath.Join(s.Env, "bin", name); exists(script) {
		// Some scripts cannot start themselves from a path with a space. -I keeps the user's Python packages out.
		return []string{filepath.Join(s.Env, "bin", "python"), "-I", script}, nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, errors.New("no " + name + " on PATH")
	}
	// Version managers leave commands on PATH that only print an error.
	if !s.working[path] {
		if err := exec.CommandContext(ctx, path, "--version").Run(); err != nil {
			return nil, fmt.Errorf("%s --version fails: %w", path, err)
		}
		s.working[path] = true
	}
	return []string{path}, nil
}
