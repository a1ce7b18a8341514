"""Times the kernels of main.go with Triton's do_bench and CuPy's benchmark."""

from collections.abc import Callable
from pathlib import Path

import cupy
import numpy
from cupyx.profiler import benchmark
from triton.testing import do_bench

MODULE = cupy.RawModule(code=Path(__file__).with_name("kernels.cu").read_text())


def spin(cycles: int) -> Callable[[], None]:
    kernel = MODULE.get_function("spin")
    return lambda: kernel((1,), (32,), (numpy.int64(cycles),))


def add(n: int) -> Callable[[], None]:
    kernel = MODULE.get_function("add")
    x, y = (cupy.random.rand(n, dtype=cupy.float32) for _ in range(2))
    return lambda: kernel((n // 4 // 256,), (256,), (numpy.int32(n), x, y))


def main() -> None:
    print(f"{'µs':>9} {'do_bench':>9} {'cupyx':>9}")
    for name, run in [
        ("spin2", spin(2_200)),
        ("spin10", spin(18_000)),
        ("spin100", spin(196_000)),
        ("spin1000", spin(1_980_000)),
        ("add2", add(1 << 20)),
        ("add10", add(1 << 22)),
        ("add100", add(3 << 23)),
        ("add1000", add(1 << 28)),
    ]:
        triton_ms = do_bench(run, return_mode="median")
        cupy_s = numpy.median(benchmark(run, n_repeat=200).gpu_times)
        print(f"{name:>9} {triton_ms * 1e3:9.2f} {cupy_s * 1e6:9.2f}")


if __name__ == "__main__":
    main()
