// Package gpunb runs CUDA kernels from Go notebooks, and tells you why they are
// slow or wrong.
//
// Kernels run on an NVIDIA GPU or, where there is none, in an emulator. Setting
// GPUNB_DEVICE to emu, cuda or cuda:N forces a device. Nothing is opened or
// compiled until it is first used, so arrays and modules are cheap to declare.
//
// Launches are queued, and run in order. Whatever brings data to the host waits
// for them, and so does [Sync]. Everything may be used from any goroutine.
//
// A call that cannot do its job panics with an [*Error], which [Try] turns into
// an error.
package gpunb
