// Package compile turns CUDA source into PTX, a cubin and typed signatures.
//
// NVRTC is the only front end. Results are cached on disk by everything that
// can change them, so a cache hit never loads the compiler.
package compile

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/nvrtc"
	"github.com/gpunb/toolkit/internal/source"
)

//go:embed probe.cuh
var probeHeader string

const probeName = "gpunb_probe.cuh"

// Options are the user's choices for one module.
type Options struct {
	Defines  map[string]string
	FastMath bool
	Debug    bool // -G: no optimisation, and every fault kept
}

// Request asks for one unit, compiled for one architecture.
type Request struct {
	Unit    source.Unit
	Options Options
	Arch    int // 90 for compute capability 9.0
	// Kernels and Variables are C++ names, such as "ns::sum<float, 256>".
	// Naming a template instantiates it.
	Kernels, Variables []string
}

// Program is a compiled Request.
type Program struct {
	device.Image
	Compiler  string // such as "NVRTC 12.9"
	Warnings  string // the compiler's, with the user's line numbers
	Kernels   map[string]*Kernel
	Variables map[string]*Variable
	Cached    bool // read from disk, not compiled
}

// Kernel is a __global__ function.
type Kernel struct {
	Entry      string // its name in the PTX
	Params     []Param
	ParamBytes int
}

// Param is a kernel's parameter and its place among the packed arguments.
type Param struct {
	Type
	Offset int
}

// Variable is a __device__ or __constant__ variable.
type Variable struct {
	Symbol string // its name in the PTX
	Type   Type
}

// Error is a source that the compiler rejected.
type Error struct {
	Name string // of the unit
	Log  string
}

func (e *Error) Error() string { return fmt.Sprintf("%s does not compile:\n%s", e.Name, e.Log) }

// Hash identifies the source and options, alike on every machine.
func (r Request) Hash() string {
	return digest(r.Unit.Text, r.Unit.Headers, r.Options)[:16]
}

// Compile returns the program for r. A fault in the source is an *Error, and a
// name that the source lacks is a *NameError.
func Compile(r Request) (*Program, error) {
	var exprs []string
	for _, name := range slices.Concat(r.Kernels, r.Variables) {
		if !plausibleName(name) {
			return nil, blame(r, nil)
		}
	}
	for _, name := range r.Kernels {
		exprs = append(exprs, name, typesOf(name))
	}
	for _, name := range r.Variables {
		exprs = append(exprs, "&"+name, typesOf(name))
	}
	out, err := run(r, exprs)
	var rejected *Error
	if len(exprs) > 0 && errors.As(err, &rejected) {
		return nil, blame(r, rejected)
	}
	if err != nil {
		return nil, err
	}

	p := &Program{
		Image:     device.Image{PTX: out.PTX, Cubin: out.Cubin, Resources: resources(out.Log, out.PTX)},
		Compiler:  out.Compiler,
		Warnings:  diagnostics(out.Log),
		Kernels:   make(map[string]*Kernel),
		Variables: make(map[string]*Variable),
		Cached:    out.cached,
	}
	for _, name := range r.Kernels {
		k := &Kernel{Entry: out.Lowered[name]}
		if _, ok := p.Resources[k.Entry]; !ok {
			return nil, blame(r, nil)
		}
		types, err := reportedTypes(out.Lowered[typesOf(name)])
		if err != nil {
			return nil, fmt.Errorf("signature of %s: %w", name, err)
		}
		for _, t := range types {
			offset := (k.ParamBytes + t.Align - 1) / t.Align * t.Align
			k.Params, k.ParamBytes = append(k.Params, Param{t, offset}), offset+t.Size
		}
		p.Kernels[name] = k
	}
	for _, name := range r.Variables {
		symbol := out.Lowered["&"+name]
		if _, isKernel := p.Resources[symbol]; isKernel {
			return nil, blame(r, nil)
		}
		types, err := reportedTypes(out.Lowered[typesOf(name)])
		if err != nil {
			return nil, fmt.Errorf("type of %s: %w", name, err)
		}
		p.Variables[name] = &Variable{Symbol: symbol, Type: types[0]}
	}
	return p, nil
}

func typesOf(name string) string {
	return "gpunb_report<gpunb_types<decltype(" + name + ")>::gpunb_t>"
}

// run compiles r's unit with the given name expressions, or recalls having done so.
func run(r Request, exprs []string) (*artifact, error) {
	lib, err := nvrtc.Locate()
	if err != nil {
		return nil, err
	}
	in := nvrtc.Input{
		Name: r.Unit.Name, Text: r.Unit.Text,
		Headers: map[string]string{probeName: probeHeader},
		Options: r.flags(),
		Names:   slices.Compact(slices.Sorted(slices.Values(exprs))),
	}
	maps.Copy(in.Headers, r.Unit.Headers)
	for _, dir := range lib.Includes() {
		in.Options = append(in.Options, "--include-path="+dir)
	}
	key := digest(cacheLayout, lib.Path, in)
	if a := recall(key); a != nil {
		return a, nil
	}

	c, err := nvrtc.Load()
	if err != nil {
		return nil, err
	}
	if c.Major > 12 || c.Minor >= 9 {
		// A hit in the driver's own cache would omit the assembler's report.
		in.Options = append(in.Options, "--no-cache")
	}
	a := &artifact{Compiler: fmt.Sprintf("NVRTC %d.%d", c.Major, c.Minor)}
	a.Output, err = c.Compile(in)
	switch {
	case errors.Is(err, nvrtc.ErrRejected) && strings.Contains(a.Log, "invalid value for --gpu-architecture"):
		return nil, fmt.Errorf("%s cannot compile for compute capability %d.%d: set GPUNB_CUDA to a toolkit that supports this card",
			a.Compiler, r.Arch/10, r.Arch%10)
	case errors.Is(err, nvrtc.ErrRejected):
		return nil, &Error{Name: r.Unit.Name, Log: diagnostics(a.Log)}
	case err != nil:
		return nil, err
	}
	a.PTX = withoutPaths(a.PTX)
	keep(key, a)
	return a, nil
}

func (r Request) flags() []string {
	flags := []string{
		fmt.Sprintf("--gpu-architecture=sm_%d", r.Arch), "--std=c++17",
		"--pre-include=" + probeName, "--ptxas-options=-v",
	}
	if r.Options.Debug {
		flags = append(flags, "--device-debug")
	} else {
		flags = append(flags, "--generate-line-info")
	}
	if r.Options.FastMath {
		flags = append(flags, "--use_fast_math")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Options.Defines)) {
		flags = append(flags, "--define-macro="+name+"="+r.Options.Defines[name])
	}
	return flags
}

func digest(parts ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(parts) // strings, maps and structs of them always encode
	return hex.EncodeToString(h.Sum(nil))
}
