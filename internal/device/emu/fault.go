package emu

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpunb/toolkit/internal/compile/source"
	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/ptx"
)

// at returns " at file:line" with the calls that led there, or nothing.
func at(p source.Pos) string {
	if !p.Known() {
		return ""
	}
	return " at " + p.String()
}

// FaultKind says what a kernel did wrong.
type FaultKind uint8

// The kinds of fault. The last three arise only under Inspect.
const (
	OutOfBounds   FaultKind = iota // an address in no live region
	Misaligned                     // an address that is no multiple of the access's width
	Forbidden                      // a write to constant memory, or an atomic or a matrix in a space that cannot have one
	Trap                           // a trap instruction
	Assertion                      // a failed assert
	GoPanic                        // a kernel written in Go panics
	BadTarget                      // a call, jump or free through a bad value
	StackOverflow                  // recursion that is too deep
	Deadlock                       // every thread of a block waits for another
	BadTexture                     // a handle that is not of a texture or surface that fits the instruction
	BadTexel                       // a place outside a surface, or between its texels
	GridDeadlock                   // a block waits for one that has ended
	PhaseDeadlock                  // the phase of an mbarrier can never end
	BadSize                        // an asynchronous copy is given a size that it cannot take
	MissingLanes                   // only part of a warp comes to a tensor-core instruction
	PrivateWait                    // a thread waits at a barrier in its own local memory
	Endless                        // the kernel runs on, but can never change anything
	OverBudget                     // a warp has used up Inspection.WarpBudget
)

// Fault is the error of a kernel that did something illegal. It wraps device.ErrFault.
type Fault struct {
	Kind          FaultKind
	Kernel        string // its name in the PTX
	Pos           source.Pos
	Block, Thread [3]int
	Detail        string // what happened, in words

	// The rest describes a faulty access: the first three kinds.
	Access  AccessKind
	Space   ptx.Space // never Generic
	Address uint64    // in Space; also set for a free of what the heap knows nothing of
	Width   int
	Region  *Region // the one that holds the address, or else the nearest, or nil
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%v in %s%s, %s: %s", device.ErrFault, readable(f.Kernel), at(f.Pos), f.Who(), f.Detail)
}

// Who names the block and the thread.
func (f *Fault) Who() string {
	return fmt.Sprintf("block %s, thread %s", coordinates(f.Block), coordinates(f.Thread))
}

// Unwrap returns device.ErrFault.
func (f *Fault) Unwrap() error { return device.ErrFault }

func coordinates(c [3]int) string {
	if c[1] == 0 && c[2] == 0 {
		return fmt.Sprint(c[0])
	}
	return fmt.Sprintf("(%d, %d, %d)", c[0], c[1], c[2])
}

// readable returns a symbol as the source spells it.
func readable(symbol string) string {
	return strings.TrimPrefix(demangle.Filter(symbol, demangle.NoParams), "main::")
}

// fromGo reports whether a symbol is in the namespace of translated Go.
func fromGo(symbol string) bool { return strings.HasPrefix(symbol, "_ZN4main") }

// String describes the region for people.
func (r *Region) String() string {
	name := readable(r.Name)
	if i := strings.LastIndex(name, "::"); i >= 0 {
		name = name[i+2:]
	}
	switch {
	case r.Freed:
		name = "a freed allocation"
	case r.Name == "":
		name = "an allocation"
	case r.Dynamic:
		name = "the dynamic shared array " + name
	case r.Space == ptx.Shared:
		name = "the shared array " + name
	case r.Space == ptx.Local:
		name = "the function's local variables"
	case r.Space == ptx.Param:
		name = "a parameter"
	default:
		name = "the variable " + name
	}
	return fmt.Sprintf("%s (%d bytes)", name, r.Size)
}

// describeAccess puts a faulty access into words.
func (f *Fault) describeAccess() string {
	what := fmt.Sprintf("%s of %d bytes at %s address %#x", f.Access, f.Width, f.Space, f.Address)
	if f.Region == nil {
		if f.Address < 1<<18 {
			return "illegal " + what + ", through a null pointer"
		}
		return "illegal " + what + ", which is near no allocation"
	}
	where := fmt.Sprintf("byte %d of %v", int64(f.Address-f.Region.Base), f.Region)
	switch {
	case f.Kind == Misaligned:
		return fmt.Sprintf("misaligned %s, %s; the address must be a multiple of %d", what, where, f.Width)
	case f.Kind == Forbidden:
		return fmt.Sprintf("illegal %s, %s, which does not allow it", what, where)
	case f.Region.Dynamic:
		where += "; its size is the launch's shared memory"
	}
	return fmt.Sprintf("illegal %s, out of bounds at %s", what, where)
}

// UnsupportedError refuses a kernel that can reach something the emulator
// lacks. It wraps errors.ErrUnsupported.
type UnsupportedError struct {
	Kernel string // its name in the PTX
	What   string // such as "the instruction wgmma.fence.sync.aligned (warpgroup products)"
	Pos    source.Pos
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("the emulator cannot run %s: it lacks %s%s; run this kernel on a GPU", readable(e.Kernel), e.What, at(e.Pos))
}

// Unwrap returns errors.ErrUnsupported.
func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }

// features names what the emulator leaves out, by a part of the names that belong to it.
var features = []struct{ part, feature string }{
	{"wgmma", "warpgroup products"}, {"tcgen05", "tensor memory"}, {"mma.sp", "sparse products"},
	{"mma", "this form of tensor-core product"}, {"matrix", "this form of matrix transfer"},
	{"cube", "cube maps"}, {"tex.", "this form of fetch"}, {"tld4", "this form of fetch"}, {"txq", "queries of textures"},
	{"sust.p", "formatted stores"}, {"sured", "atomics on surfaces"}, {"suq", "queries of surfaces"},
	{".bulk.tensor", "bulk tensor copies"}, {".bulk", "this form of bulk copy"},
	{"cluster", "clusters"}, {"mapa", "clusters"}, {"getctarank", "clusters"},
	{"mbarrier", "asynchronous barriers"},
	{"cudaLaunch", "device-side launches"}, {"cudaGetParameterBuffer", "device-side launches"}, {"cudaCDP", "device-side launches"},
}

// withFeature returns a name, followed by the feature that it belongs to.
func withFeature(name string) string {
	for _, f := range features {
		if strings.Contains(name, f.part) {
			return fmt.Sprintf("%s (%s)", name, f.feature)
		}
	}
	return name
}
