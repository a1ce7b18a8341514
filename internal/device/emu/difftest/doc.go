// Package difftest holds the tests that compare the emulator with a GPU.
//
// Every probe is a kernel on fixed inputs. With the build tag cuda the tests run
// each on both devices and list the differences; the flag -record then writes
// the GPU's answers to testdata. Without a GPU they check the emulator against
// those answers, which are digests where the two must agree bit for bit.
package difftest
