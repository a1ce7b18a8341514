//go:build cuda

package main

/*
#cgo LDFLAGS: -lcuda
#include <cuda.h>
#include <stdlib.h>

static CUcontext context;
static CUfunction function;
static CUdeviceptr array;

static CUresult prepare(const char *ptx) {
	CUmodule module;
	CUresult r = cuDevicePrimaryCtxRetain(&context, 0);
	if (!r) r = cuCtxSetCurrent(context);
	if (!r) r = cuModuleLoadData(&module, ptx);
	if (!r) r = cuModuleGetFunction(&function, module, "add");
	if (!r) r = cuMemAlloc(&array, 4);
	return r;
}

// The floor: the driver called in a C loop, with nothing checked or converted.
static CUresult bare(int launches) {
	int n = 1;
	void *args[] = {&n, &array, &array};
	CUresult r = cuCtxSetCurrent(context);
	while (!r && launches--) r = cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, NULL, args, NULL);
	return r;
}
*/
import "C"

import (
	"fmt"
	"time"
	"unsafe"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/engine"
)

const (
	launchSource = `extern "C" __global__ void add(int n, const float* x, float* y) { if (threadIdx.x < n) y[threadIdx.x] += x[threadIdx.x]; }`
	// launchBatch is well under the driver's queue, so that no call waits for the GPU.
	launchBatch = 200
)

var launchKernel = gpunb.Source(launchSource).Kernel("add")

func init() {
	const work = "host time of `Launch`"
	suites = append(suites, suite{launchHardware, []row{
		{"launch/driver", work, timeAtMost(1.15), checkedLaunch, []contender{bareLaunch}},
		{"launch/cupy", work, timeAtMost(1), checkedLaunch,
			[]contender{peer("launch_peers.raw_kernel", args{"source": launchSource, "batch": launchBatch})}},
	}})
}

func launchHardware() string {
	e, err := engine.Open()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("Launches: %s, CUDA %s driver.", e.Info.Label(), e.Info.Driver)
}

func checkedLaunch(*python) (entry, error) {
	x, y := gpunb.Zeros[float32](1), gpunb.Zeros[float32](1)
	return entry{name: "checked", turn: hostTime(func() error {
		for range launchBatch {
			launchKernel.Launch(gpunb.Grid(1, 32), 1, x, y)
		}
		return nil
	})}, nil
}

func bareLaunch(*python) (entry, error) {
	ptx := C.CString(launchKernel.PTX())
	defer C.free(unsafe.Pointer(ptx))
	return entry{name: "`cuLaunchKernel` from C", turn: hostTime(func() error { return driverError(C.bare(launchBatch)) })},
		driverError(C.prepare(ptx))
}

func driverError(r C.CUresult) error {
	if r != C.CUDA_SUCCESS {
		return fmt.Errorf("the driver reports error %d", r)
	}
	return nil
}

// hostTime returns a turn that times batches of launches, but not the wait after each.
func hostTime(batch func() error) func() ([]float64, error) {
	return func() (seconds []float64, err error) {
		for begin := time.Now(); err == nil && time.Since(begin) < turnWarmUp+turnLength; gpunb.Sync() {
			start := time.Now()
			if err = batch(); start.Sub(begin) > turnWarmUp {
				seconds = append(seconds, time.Since(start).Seconds()/launchBatch)
			}
		}
		return seconds, err
	}
}
