"""The host's cost of a launch in CuPy."""

import time

import cupy as cp

from serve import TURN_LENGTH, TURN_WARM_UP, Entry


def raw_kernel(source: str, batch: int) -> Entry:
    kernel = cp.RawKernel(source, "add")
    arguments = (cp.int32(1), cp.zeros(1, cp.float32), cp.zeros(1, cp.float32))
    kernel((1,), (32,), arguments)

    def turn() -> list[float]:
        seconds: list[float] = []
        begin = time.perf_counter()
        while (start := time.perf_counter()) - begin < TURN_WARM_UP + TURN_LENGTH:
            for _ in range(batch):
                kernel((1,), (32,), arguments)
            if start - begin > TURN_WARM_UP:
                seconds.append((time.perf_counter() - start) / batch)
            cp.cuda.runtime.deviceSynchronize()
        return seconds

    return Entry(f"CuPy {cp.__version__} `RawKernel`", turn)
