package gpunb

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/fuse"
	"github.com/gpunb/toolkit/internal/source"
)

// Module is CUDA source, compiled when it is first used. Its kernels share its
// __device__ and __constant__ variables.
type Module struct{ module *engine.Module }

// Option changes how a Module is compiled.
type Option struct{ apply func(*moduleSettings) }

type moduleSettings struct {
	compile.Options
	err error // reported at first use, like any other fault in the source
}

// Define defines a macro, as nvcc's -Dname=value does. The value is formatted
// with fmt.Sprint, except that a float becomes a literal of its own type.
func Define(name string, value any) Option {
	text := fmt.Sprint(value)
	switch value.(type) {
	case float32:
		text = floatLiteral(text) + "f"
	case float64:
		text = floatLiteral(text)
	}
	return Option{func(s *moduleSettings) {
		if !fuse.IsIdentifier(name) || strings.ContainsAny(text, "\r\n\x00") {
			s.err = fmt.Errorf("Define(%q, %q): a macro needs an identifier for its name and one line for its value", name, text)
		}
		s.Defines[name] = text
	}}
}

func floatLiteral(text string) string {
	if strings.ContainsAny(text, ".e") {
		return text
	}
	return text + ".0"
}

// FastMath trades accuracy for speed, as nvcc's --use_fast_math does.
func FastMath() Option { return Option{func(s *moduleSettings) { s.FastMath = true }} }

// Debug turns the optimiser off, as nvcc's -G does.
func Debug() Option { return Option{func(s *moduleSettings) { s.Debug = true }} }

// Source returns the module with the given CUDA C++ text.
func Source(cuda string, opts ...Option) *Module {
	return newModule(opts, func() (source.Unit, error) { return source.Unit{Name: "source.cu", Text: cuda}, nil })
}

// File returns the module in a file, which is read when it is first used.
func File(path string, opts ...Option) *Module {
	return newModule(opts, func() (source.Unit, error) {
		text, err := os.ReadFile(path)
		return source.Unit{Name: filepath.Base(path), Text: string(text)}, err
	})
}

func newModule(opts []Option, read func() (source.Unit, error)) *Module {
	s := moduleSettings{Options: compile.Options{Defines: make(map[string]string)}}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&s)
		}
	}
	if s.err != nil {
		read = func() (source.Unit, error) { return source.Unit{}, s.err }
	}
	return &Module{engine.NewModule(read, s.Options)}
}

// Kernel returns the __global__ function with the given C++ name, such as "add"
// or "ns::sum<float, 256>". A wrong name is reported when the kernel is used.
func (m *Module) Kernel(name string) *Kernel {
	return &Kernel{m.use().Kernel(strings.TrimSpace(name))}
}

func (m *Module) use() *engine.Module {
	if m == nil || m.module == nil {
		fail("the module is nil: make it with Source or File")
	}
	return m.module
}
