package gpunb

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/toolkit/internal/compile"
)

// Float is a floating-point element type.
type Float interface{ float32 | float64 }

// Elem is an element type: a float or a fixed-width integer.
type Elem interface {
	Float | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// scalarType is a Go number or bool as C++ sees it.
type scalarType struct {
	compile.Scalar
	cName string
}

// scalars is indexed by reflect.Kind. Other kinds have no name.
var scalars = [reflect.UnsafePointer + 1]scalarType{
	reflect.Bool:    {compile.Scalar{Class: compile.Bool, Size: 1}, "bool"},
	reflect.Int8:    {compile.Scalar{Class: compile.Signed, Size: 1}, "signed char"},
	reflect.Int16:   {compile.Scalar{Class: compile.Signed, Size: 2}, "short"},
	reflect.Int32:   {compile.Scalar{Class: compile.Signed, Size: 4}, "int"},
	reflect.Int64:   {compile.Scalar{Class: compile.Signed, Size: 8}, "long long"},
	reflect.Int:     {compile.Scalar{Class: compile.Signed, Size: 8}, "long long"},
	reflect.Uint8:   {compile.Scalar{Class: compile.Unsigned, Size: 1}, "unsigned char"},
	reflect.Uint16:  {compile.Scalar{Class: compile.Unsigned, Size: 2}, "unsigned short"},
	reflect.Uint32:  {compile.Scalar{Class: compile.Unsigned, Size: 4}, "unsigned int"},
	reflect.Uint64:  {compile.Scalar{Class: compile.Unsigned, Size: 8}, "unsigned long long"},
	reflect.Uint:    {compile.Scalar{Class: compile.Unsigned, Size: 8}, "unsigned long long"},
	reflect.Float32: {compile.Scalar{Class: compile.Float, Size: 4}, "float"},
	reflect.Float64: {compile.Scalar{Class: compile.Float, Size: 8}, "double"},
}

// stores reports whether Go values of the given kind can be stored as C++'s s.
// Go has no arrays of bool or char, so bytes stand in for them.
func stores(kind reflect.Kind, s compile.Scalar) bool {
	if s.Class == compile.Char || s.Class == compile.Bool {
		return scalars[kind].Size == 1
	}
	return scalars[kind].Scalar == s
}

func kindOf[T Elem]() reflect.Kind { return reflect.TypeFor[T]().Kind() }

func bytesOf[T Elem](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(data[0])))
}
