package gpunb

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/engine"
)

// Set writes a __device__ or __constant__ variable, after queued work. The
// value is as for an argument of [Kernel.Launch]. An array variable takes a
// slice or Go array, which fills it from its start.
func (m *Module) Set(name string, value any) {
	span, t, request := m.variable(name)
	p := packer{request: &request}
	data, err := p.variable(t, value)
	if err != nil {
		fail("Set(%q): %w", name, err)
	}
	if t.Class == compile.Array {
		span.Bytes = int64(len(data))
	}
	must(open().Upload(nil, span, data))
	m.module.Hold(name, p.arrays)
}

// Get waits for queued work and reads a __device__ or __constant__ variable
// into dst: a pointer to a value of the same type or, for an array variable, a
// slice, which receives its first elements.
func (m *Module) Get(name string, dst any) {
	span, t, request := m.variable(name)
	p := packer{request: &request}
	room, err := p.destination(t, reflect.ValueOf(dst))
	if err != nil {
		fail("Get(%q): %w", name, err)
	}
	span.Bytes = int64(len(room))
	must(open().Download(nil, room, span))
	settle(room)
}

func (m *Module) variable(name string) (engine.Span, *compile.Type, compile.Request) {
	span, t, request, err := m.use().Variable(name)
	must(err)
	return span, t, request
}

func (p *packer) variable(t *compile.Type, value any) ([]byte, error) {
	if t.Class != compile.Array {
		data := make([]byte, t.Size)
		return data, p.pack(data, t, value)
	}
	list := reflect.ValueOf(value)
	if err := fitsArray(t, list); err != nil {
		return nil, err
	}
	size := t.Elem.Size
	data := make([]byte, list.Len()*size)
	for i := range list.Len() {
		if err := p.pack(data[i*size:][:size], t.Elem, list.Index(i).Interface()); err != nil {
			return nil, fmt.Errorf("element %d: %w", i, err)
		}
	}
	return data, nil
}

func fitsArray(t *compile.Type, list reflect.Value) error {
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return fmt.Errorf("%s needs a flat slice, not %s", t.Name, describeValue(list))
	}
	if n := t.Size / t.Elem.Size; list.Len() > n {
		return fmt.Errorf("%s holds %d elements, not %d", t.Name, n, list.Len())
	}
	return nil
}

// destination returns the memory of dst, if it has t's layout.
func (p *packer) destination(t *compile.Type, dst reflect.Value) ([]byte, error) {
	if dst.Kind() != reflect.Slice && (dst.Kind() != reflect.Pointer || dst.IsNil()) {
		return nil, fmt.Errorf("pass a pointer or a slice to fill, not %s", describeValue(dst))
	}
	elem, n := dst.Type().Elem(), 1
	if t.Class == compile.Array {
		list := reflect.Indirect(dst)
		if err := fitsArray(t, list); err != nil {
			return nil, err
		}
		if list.Kind() == reflect.Slice {
			dst = list
		}
		t, elem, n = t.Elem, list.Type().Elem(), list.Len()
	} else if dst.Kind() == reflect.Slice {
		return nil, fmt.Errorf("%s is not an array; pass a pointer", t.Name)
	}
	if t.Class == compile.Struct {
		fields, err := p.layout(t, reflect.Zero(elem))
		if err != nil {
			return nil, err
		}
		for _, f := range fields {
			if f.typ.Kind() == reflect.Pointer {
				return nil, errors.New("a device address cannot be read back as an array")
			}
		}
	} else if lane, _ := t.Lane(); !stores(elem.Kind(), lane) {
		return nil, fmt.Errorf("%s cannot be read as %v", t.Name, elem)
	}
	return unsafe.Slice((*byte)(dst.UnsafePointer()), n*int(elem.Size())), nil
}
