package gpunb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/engine"
)

// packer lays Go values out as the C++ types of one module.
type packer struct {
	request *compile.Request
	param   int
	arrays  []engine.Argument // those whose addresses were written
}

// pack writes value into dst, which is zeroed and has t's size.
func (p *packer) pack(dst []byte, t *compile.Type, value any) error {
	switch t.Class {
	case compile.Signed:
		if n, ok := value.(int); ok && t.Size == 4 && n == int(int32(n)) { // the commonest case, without reflection
			binary.LittleEndian.PutUint32(dst, uint32(n))
			return nil
		}
	case compile.Pointer:
		return p.pointer(dst, t, value)
	case compile.Struct:
		return p.structure(dst, t, reflect.ValueOf(value))
	}
	return packNumber(dst, t, reflect.ValueOf(value))
}

func (p *packer) pointer(dst []byte, t *compile.Type, value any) error {
	if value == nil {
		return nil
	}
	typed, ok := value.(anyArray)
	if !ok {
		if reflect.TypeOf(value).Kind() == reflect.Slice {
			return fmt.Errorf("a %T is in the host's memory; pass gpunb.FromSlice(…) for %s", value, t.Name)
		}
		return fmt.Errorf("%s needs a *gpunb.Array, not %s", t.Name, describeValue(reflect.ValueOf(value)))
	}
	a := typed.untyped()
	if err := p.address(dst, a); err != nil {
		return err
	}
	elem := t.Elem
	if lane, ok := elem.Lane(); ok && !stores(a.kind, lane) {
		return fmt.Errorf("an array of %v cannot be a %s%s", a.kind, t.Name, suggestElem(lane))
	} else if !ok && elem.Size > 0 && a.span.Bytes%int64(elem.Size) != 0 {
		return fmt.Errorf("an array of %d bytes is not a whole number of %s, which has %d", a.span.Bytes, elem.Name, elem.Size)
	}
	if a.span.Ptr&device.Ptr(elem.Align-1) != 0 {
		return fmt.Errorf("%s must be aligned to %d bytes; start the view at a multiple of %d elements", t.Name, elem.Align, elem.Align/a.elemSize())
	}
	return nil
}

func (p *packer) address(dst []byte, a *array) error {
	if why := a.unusable(); why != "" {
		return errors.New(why)
	}
	binary.LittleEndian.PutUint64(dst, uint64(a.span.Ptr))
	p.arrays = slices.Grow(p.arrays, 1)[:len(p.arrays)+1]
	arg := &p.arrays[len(p.arrays)-1] // filled in place, which is quicker than a copy
	arg.Owner, arg.Ptr, arg.Bytes, arg.Param, arg.ElemSize = a.span.Owner, a.span.Ptr, a.span.Bytes, p.param, a.elemSize()
	return nil
}

func suggestElem(lane compile.Scalar) string {
	for kind := reflect.Int8; kind <= reflect.Float64; kind++ {
		if kind != reflect.Uint && stores(kind, lane) {
			return fmt.Sprintf("; use an array of %v", kind)
		}
	}
	return ""
}

func describeValue(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.Type().Implements(reflect.TypeFor[anyArray]()):
		return "an array"
	case scalars[v.Kind()].cName != "":
		return fmt.Sprintf("the %v %v", v.Type(), v)
	}
	return "a " + v.Type().String()
}
