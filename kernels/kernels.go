// Package kernels holds the CUDA sources that ship with gpunb: the built-in
// operations and each experiment's variants.
package kernels

import "embed"

// FS holds the sources by file name, such as "map.cu".
//
//go:embed *.cu
var FS embed.FS
