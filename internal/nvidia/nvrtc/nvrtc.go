// Package nvrtc binds NVIDIA's run-time compiler, which needs no GPU.
package nvrtc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/probe"
)

// ErrRejected is returned by Compile when the log holds the reason.
var ErrRejected = errors.New("compilation failed")

// Results of nvrtcCompileProgram that come with a log.
const (
	invalidOption    = 5
	compilationError = 6
)

// deprecation opens every log of NVRTC 12.8 and 12.9 for an older card. Unlike nvcc, they have no flag against it.
const deprecation = "nvrtc: warning: Architectures prior to '<compute/sm>_75' are deprecated and may be removed in a future release\n"

var installed = sync.OnceValue(func() cudalib.Copies { return cudalib.Search("nvrtc") })

// Locate finds a compiler for a target without loading it. It prefers
// one whose code the driver can load; the emulator takes any.
func Locate(t cudalib.Target) (cudalib.Library, error) {
	lib, err := installed().For(t)
	if err != nil {
		fix := `run "gpunb setup"`
		if _, old := installed().For(cudalib.Target{Arch: t.Arch}); old != nil && !errors.Is(err, cudalib.ErrNotFound) {
			fix += " with that GPU in use or with GPUNB_CARD naming the card"
		}
		if os.Getenv("GPUNB_CUDA") != "" {
			fix = "unset GPUNB_CUDA and " + fix
		}
		return lib, fmt.Errorf("the CUDA compiler NVRTC is missing (%w): %s, or set GPUNB_CUDA to a CUDA 12 or 13 toolkit that will do", err, fix)
	}
	if lib.Major > 12 { // the oldest drivers that gpunb works with load CUDA 12's code
		t.Driver = probe.Driver()
		if loadable, err := installed().For(t); err == nil {
			return loadable, nil
		}
	}
	return lib, nil
}

// Compiler is the loaded library. It may be used from many goroutines.
type Compiler struct {
	Major, Minor int

	create      func(prog *uintptr, src, name string, headers int32, texts, names **byte) int32
	destroy     func(prog *uintptr) int32
	addName     func(prog uintptr, expr string) int32
	compile     func(prog uintptr, n int32, options **byte) int32
	loweredName func(prog uintptr, expr string, name **byte) int32
	describe    func(code int32) string
	log         output
	ptx         output
	cubin       output
}

// output is one of the pairs nvrtcGetXSize and nvrtcGetX.
type output struct {
	size func(prog uintptr, n *uintptr) int32
	get  func(prog uintptr, buf *byte) int32
}

var loaded sync.Map // by path, a function that opens the compiler once

// Load opens the compiler that Locate finds.
func Load(t cudalib.Target) (*Compiler, error) {
	lib, err := Locate(t)
	if err != nil {
		return nil, err
	}
	once, _ := loaded.LoadOrStore(lib.Path, sync.OnceValues(func() (*Compiler, error) { return open(lib) }))
	return once.(func() (*Compiler, error))()
}

func open(found cudalib.Library) (_ *Compiler, err error) {
	// NVRTC opens its built-ins by bare name, which fails outside the linker's
	// path unless they are loaded already.
	var lib uintptr
	for _, path := range append(cudalib.Builtins(found.Path, found.Major), found.Path) {
		if lib, err = purego.Dlopen(path, purego.RTLD_LAZY); err != nil {
			return nil, fmt.Errorf("cannot load NVRTC (%w): run \"gpunb setup\"", err)
		}
	}
	c := new(Compiler)
	var version func(major, minor *int32) int32
	for name, fn := range map[string]any{
		"Version": &version, "CreateProgram": &c.create, "DestroyProgram": &c.destroy,
		"AddNameExpression": &c.addName, "CompileProgram": &c.compile,
		"GetLoweredName": &c.loweredName, "GetErrorString": &c.describe,
		"GetProgramLogSize": &c.log.size, "GetProgramLog": &c.log.get,
		"GetPTXSize": &c.ptx.size, "GetPTX": &c.ptx.get,
		"GetCUBINSize": &c.cubin.size, "GetCUBIN": &c.cubin.get,
	} {
		purego.RegisterLibFunc(fn, lib, "nvrtc"+name)
	}
	var major, minor int32
	if err := c.check(version(&major, &minor)); err != nil {
		return nil, err
	}
	c.Major, c.Minor = int(major), int(minor)
	return c, nil
}

// Input is one translation unit. No string may hold a NUL byte.
type Input struct {
	Name, Text string
	Headers    map[string]string // by the name that #include gives
	Options    []string
	Names      []string // expressions whose PTX names are wanted
}

// Output is what the compiler made. After ErrRejected only Log is set.
type Output struct {
	Log, PTX string
	Cubin    []byte
	Lowered  map[string]string // PTX names, by expression
}

// Compile runs the compiler. It cannot be interrupted.
func (c *Compiler) Compile(in Input) (out Output, err error) {
	defer guardSignals()()
	var strs cStrings
	defer strs.pinner.Unpin()
	var names, texts []string
	for name, text := range in.Headers {
		names, texts = append(names, name), append(texts, text)
	}
	var prog uintptr
	if err := c.check(c.create(&prog, in.Text, in.Name, int32(len(names)), strs.array(texts), strs.array(names))); err != nil {
		return out, err
	}
	defer c.destroy(&prog)
	for _, expr := range in.Names {
		if err := c.check(c.addName(prog, expr)); err != nil {
			return out, err
		}
	}

	code := c.compile(prog, int32(len(in.Options)), strs.array(in.Options))
	log, err := c.read(prog, c.log)
	if err != nil {
		return out, err
	}
	out.Log = strings.ReplaceAll(string(log), "\x00", "") // the assembler's part follows a NUL
	out.Log = strings.Replace(out.Log, deprecation, "", 1)
	if code == compilationError || code == invalidOption {
		return out, ErrRejected
	}
	if err := c.check(code); err != nil {
		return out, fmt.Errorf("%w\n%s", err, out.Log)
	}

	ptx, err := c.read(prog, c.ptx)
	if err != nil {
		return out, err
	}
	out.PTX = strings.TrimRight(string(ptx), "\x00")
	if out.Cubin, err = c.read(prog, c.cubin); err != nil {
		return out, err
	}
	out.Lowered = make(map[string]string, len(in.Names))
	for _, expr := range in.Names {
		var name *byte
		if err := c.check(c.loweredName(prog, expr, &name)); err != nil {
			return out, err
		}
		out.Lowered[expr] = unix.BytePtrToString(name)
	}
	return out, nil
}

func (c *Compiler) read(prog uintptr, o output) ([]byte, error) {
	var n uintptr
	if err := c.check(o.size(prog, &n)); err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	return buf, c.check(o.get(prog, &buf[0]))
}

func (c *Compiler) check(code int32) error {
	if code != 0 {
		return fmt.Errorf("NVRTC failed with %s", c.describe(code))
	}
	return nil
}

// cStrings makes char** arguments that stay valid until its pinner is released.
type cStrings struct{ pinner runtime.Pinner }

func (s *cStrings) array(items []string) **byte {
	ptrs := make([]*byte, len(items)+1)
	for i, item := range items {
		ptrs[i] = &append([]byte(item), 0)[0]
		s.pinner.Pin(ptrs[i])
	}
	s.pinner.Pin(&ptrs[0])
	return &ptrs[0]
}
