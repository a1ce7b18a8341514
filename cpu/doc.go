// Package cpu is the fair opponent in a race against a GPU: the same float32
// operations as a plain loop ([Scalar]), with vector instructions on one core
// ([SIMD]) and with vector instructions on every core ([Parallel]).
//
// These hold for every operation:
//
//   - Slices may be empty, of any length and at any alignment.
//   - An element-wise operation may write over its input, as in Cos(x, x).
//     Slices that overlap in any other way, or differ in length, cause a panic
//     before anything is written. The panic's value is a *gpunb.Error.
//   - SIMD and Parallel give the same bits, from run to run and for any number
//     of threads. Scalar, and another [Tier.Path], may round differently.
//   - Calls may be concurrent or nested, if none writes what another uses.
package cpu
