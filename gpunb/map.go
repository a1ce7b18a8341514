package gpunb

import (
	"cmp"
	"strings"
	"sync"

	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/fuse"
	"github.com/gpunb/toolkit/internal/source"
)

// Vars gives the names in [Map]'s statements their values: arrays and numbers.
type Vars map[string]any

// Map runs C++ statements once for each element, as one kernel. The name of an
// array stands for its element, and i for that element's index:
//
//	Map("y = a*cos(x) + y*y", Vars{"a": 0.5, "x": x, "y": y})
//
// All arrays must have one shape. Two names may be the same array, but an
// array that is assigned must not overlap another in part. A float64 number
// becomes a float where the statements have float32 arrays and no float64 one.
// Literals follow C++, where 0.5 is a double and 0.5f a float.
func Map(statements string, vars Vars) { mapOn(nil, "", statements, vars) }

// Map queues a [Map] on s.
func (s *Stream) Map(statements string, vars Vars) { mapOn(s, "", statements, vars) }

// fused is a kernel made from statements, for one combination of operand types.
type fused struct {
	kernel Kernel
	name   string
}

type fusedKey struct{ name, text, operands string }

var fusedKernels sync.Map // of *fused, by fusedKey

// mapOn is Map, under a built-in's name if one is given.
func mapOn(s *Stream, name, text string, vars Vars) {
	ops := bindOperands(cmp.Or(name, "Map"), text, vars)
	if !ops.assigns() {
		fail("Map(%q) assigns to no array, so it would do nothing; write a statement such as \"y = x*x\"", text)
	}
	key := fusedKey{name, text, ops.key()}
	found, ok := fusedKernels.Load(key)
	if !ok {
		unit, kernel, err := fuse.Map(text, ops.declared(), ops.lanes)
		module := engine.NewModule(func() (source.Unit, error) { return unit, err }, compile.Options{})
		name = cmp.Or(name, "Map("+strings.Join(strings.Fields(text), " ")+")")
		found, _ = fusedKernels.LoadOrStore(key, &fused{Kernel{module.Kernel(kernel)}, name})
	}
	f := found.(*fused)
	if ops.len == 0 {
		f.kernel.bind() // wrong statements are wrong for any length
		return
	}
	c := f.kernel.call(PerElement((ops.len+ops.lanes-1)/ops.lanes).On(s), ops.arguments(),
		func(arg int) string { return f.name + ": " + ops.list[arg-1].name })
	c.Name = &f.name
	c.Bytes, c.Flops = ops.work()
	c.launch()
}
