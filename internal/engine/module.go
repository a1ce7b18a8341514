package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/compile/source"
	"github.com/gpunb/toolkit/internal/device"
)

// Module is a source that is compiled and loaded on first use. Its kernels
// share one set of __device__ and __constant__ variables.
type Module struct {
	read    func() (source.Unit, error)
	options compile.Options

	mu        sync.Mutex
	kernels   []*Kernel // as asked for
	variables map[string]*compile.Variable
	held      map[string][]Argument // arrays whose addresses variables hold
	request   compile.Request       // what program was compiled from
	program   *compile.Program      // nil until loaded
	loaded    device.Module
	symbols   []string // of the variables in program
}

// NewModule returns a module whose source comes from read. After a failure the
// next use reads it again.
func NewModule(read func() (source.Unit, error), options compile.Options) *Module {
	return &Module{read: read, options: options, variables: make(map[string]*compile.Variable), held: make(map[string][]Argument)}
}

// Kernel is a kernel of a Module, by name.
type Kernel struct {
	Module *Module
	Name   string
	bound  atomic.Pointer[Bound]
}

// Bound is a kernel that is ready to launch.
type Bound struct {
	Engine *Engine
	*compile.Kernel
	Resources card.Resources
	Function  device.Function
	// Request compiles to Program, which is loaded as Loaded.
	Request compile.Request
	Program *compile.Program
	Loaded  device.Module
	Hash    string // of the source and options

	prints      bool
	threadLimit int
	module      *Module
}

// Kernel returns the kernel with the given C++ name, without looking for it.
func (m *Module) Kernel(name string) *Kernel {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, k := range m.kernels {
		if k.Name == name {
			return k
		}
	}
	k := &Kernel{Module: m, Name: name}
	m.kernels = append(m.kernels, k)
	return k
}

// Bind compiles and loads what k needs.
func (k *Kernel) Bind() (*Bound, error) {
	if b := k.bound.Load(); b != nil {
		return b, nil
	}
	e, err := Open()
	if err != nil {
		return nil, err
	}
	m := k.Module
	m.mu.Lock()
	defer m.mu.Unlock()
	if b := k.bound.Load(); b != nil {
		return b, nil
	}

	// One compile serves all the names asked for so far, unless another is wrong.
	var all, sound []string
	for _, other := range m.kernels {
		all = append(all, other.Name)
		if other.bound.Load() != nil {
			sound = append(sound, other.Name)
		}
	}
	sound = append(sound, k.Name)
	r, p, err := m.compile(e, all, nil)
	if len(all) > len(sound) && err != nil || errors.As(err, new(*compile.NameError)) {
		r, p, err = m.compile(e, sound, nil)
	}
	if err == nil {
		err = m.adopt(e, r, p)
	}
	return k.bound.Load(), err
}

// Variable returns the place and type of a __device__ or __constant__ variable.
// The place holds until a kernel is next bound.
func (m *Module) Variable(name string) (Span, *compile.Type, compile.Request, error) {
	e, err := Open()
	if err != nil {
		return Span{}, nil, compile.Request{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	v := m.variables[name]
	if v == nil {
		r, p, err := m.compile(e, m.request.Kernels, []string{name})
		if err == nil {
			err = m.adopt(e, r, p)
		}
		if err != nil {
			return Span{}, nil, r, err
		}
		v = p.Variables[name]
		m.variables[name] = v
	}
	p, bytes, err := m.loaded.Variable(v.Symbol)
	return Span{Ptr: p, Bytes: bytes}, &v.Type, m.request, err
}

// Survey compiles the source with no template instantiated, and does not load it.
func (m *Module) Survey() (*compile.Program, error) {
	e, err := Open()
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	_, p, err := m.compile(e, nil, nil)
	return p, err
}

// Hold keeps alive the arrays whose addresses were stored in a variable.
func (m *Module) Hold(variable string, arrays []Argument) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held[variable] = arrays
}

func (m *Module) compile(e *Engine, kernels, variables []string) (r compile.Request, p *compile.Program, err error) {
	r = compile.Request{Unit: m.request.Unit, Options: m.options, Arch: e.Info.Arch(), Kernels: kernels, Variables: variables}
	if m.program == nil {
		if r.Unit, err = m.read(); err != nil {
			return r, nil, err
		}
	}
	op := &Op{Kind: Compile, Name: "compile " + r.Unit.Name, Blocks: true}
	err = e.watchers.do(op, func() error {
		p, err = compile.Compile(r)
		op.Cached = err == nil && p.Cached
		return err
	})
	return r, p, err
}

// adopt binds the kernels that p names. It loads p only if the loaded program
// lacks one of them, as it does when a template is newly instantiated.
func (m *Module) adopt(e *Engine, r compile.Request, p *compile.Program) error {
	return e.Do(&Op{Kind: Load, Name: "load " + r.Unit.Name, Blocks: true}, func() error {
		if m.program == nil || slices.ContainsFunc(r.Kernels, func(name string) bool {
			_, ok := m.program.Resources[p.Kernels[name].Entry]
			return !ok
		}) {
			if err := m.load(e, p, r.Unit.Go); err != nil {
				return err
			}
		}
		m.request = r
		m.request.Variables = nil
		hash := r.Hash()
		for _, k := range m.kernels {
			compiled := p.Kernels[k.Name]
			if compiled == nil {
				continue
			}
			fn, err := m.loaded.Function(compiled.Entry)
			if err != nil {
				return err
			}
			k.bound.Store(&Bound{
				Engine: e, Kernel: compiled, Resources: m.program.Resources[compiled.Entry], Function: fn,
				Request: m.request, Program: m.program, Loaded: m.loaded, Hash: hash,
				prints: !m.program.Silent[compiled.Entry], threadLimit: m.program.Resources[compiled.Entry].ThreadLimit(), module: m,
			})
		}
		return nil
	})
}

// recursiveStack is each thread's stack once a Go kernel is recursive. A GPU sets it aside for all the threads that it can hold,
// so it cannot be as ample as Go's; the driver's 1 KiB ends after some 30 small calls.
const recursiveStack = 8 << 10

// load replaces the loaded program with p, and carries its variables over.
func (m *Module) load(e *Engine, p *compile.Program, fromGo *source.Go) error {
	loaded, err := e.Device.Load(&p.Image)
	if err == nil && fromGo != nil {
		err = e.goPanics.prepare(e, loaded)
		if driver, ok := e.Device.(device.Driver); ok && err == nil && fromGo.Recursive {
			err = driver.SetStack(recursiveStack)
		}
	}
	if err != nil {
		return err
	}
	if p.Warnings != "" && (m.program == nil || p.Warnings != m.program.Warnings) {
		fmt.Fprintln(os.Stderr, p.Warnings)
	}
	for _, from := range statesOf(m.symbols, m.loaded) {
		if to, room, err := loaded.Variable(from.Symbol); err == nil && room == from.Bytes {
			if err := errors.Join(e.CatchUp(from.Ranges(), nil), e.Device.Default().Copy(to, from.Ptr, room)); err != nil {
				return err
			}
		}
	}
	m.program, m.loaded, m.symbols = p, loaded, p.State
	bytes := int64(len(p.Cubin) + len(p.PTX))
	for _, v := range statesOf(p.State, loaded) {
		bytes += v.Bytes
	}
	return e.own(m, loaded, bytes)
}
