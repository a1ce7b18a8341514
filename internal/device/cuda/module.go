//go:build cuda

package cuda

import (
	"fmt"
	"strings"
	"sync/atomic"

	"gorgonia.org/cu"

	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/device"
)

// defaultShared is the shared memory that a block gets without asking for more.
const defaultShared = 48 << 10

type module struct {
	gpu       *gpu
	raw       rawModule
	resources map[string]card.Resources
}

func (d *gpu) Load(img *compile.Image) (device.Module, error) {
	m := &module{gpu: d, resources: img.Resources}
	err := d.do(func() (err error) {
		if strings.Contains(img.PTX, ".extern .func") && !d.prints.Swap(true) {
			if err := widenPrintf(); err != nil {
				return err
			}
		}
		m.raw, err = loadCubin(img.Cubin)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the CUDA %s driver cannot load the compiled code: %w", d.info.Driver, err)
	}
	return m, nil
}

func (m *module) Function(name string) (device.Function, error) {
	f := &function{gpu: m.gpu, static: m.resources[name].StaticShared}
	err := m.gpu.do(func() (err error) {
		f.raw, err = moduleFunction(m.raw, name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", name, err)
	}
	return f, nil
}

func (m *module) Variable(name string) (p device.Ptr, bytes int64, err error) {
	err = m.gpu.do(func() error {
		p, bytes, err = moduleVariable(m.raw, name)
		return err
	})
	if err != nil {
		return 0, 0, fmt.Errorf("variable %s: %w", name, err)
	}
	return p, bytes, nil
}

func (m *module) Close() error {
	return m.gpu.do(func() error {
		if err := cu.Synchronize(); err != nil {
			return err
		}
		return unload(m.raw)
	})
}

type function struct {
	gpu     *gpu
	raw     rawFunction
	static  int
	optedIn atomic.Bool
}

// allow raises the kernel's limit on dynamic shared memory if it must.
func (f *function) allow(dynamic int) error {
	if f.static+dynamic <= defaultShared || f.optedIn.Load() {
		return nil
	}
	err := f.gpu.do(func() error { return allowDynamicShared(f.raw, f.gpu.info.SharedPerBlock-f.static) })
	f.optedIn.Store(err == nil)
	return err
}

func (f *function) BlocksPerSM(threads, dynamicShared int) (n int, err error) {
	if err := f.allow(dynamicShared); err != nil {
		return 0, err
	}
	err = f.gpu.do(func() error {
		n, err = activeBlocks(f.raw, threads, dynamicShared)
		return err
	})
	return n, err
}
