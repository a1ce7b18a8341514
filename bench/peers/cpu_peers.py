"""The peers of package cpu. None allocates its result while it is timed."""

import numpy as np
import numpy.typing as npt

from serve import Entry, wall_clock

NUMPY = f"NumPy {np.__version__}"
PERIOD = 65521


def values(n: int) -> npt.NDArray[np.float32]:
    """Returns the same n values in [0, 1) as values in cpu.go."""
    hashed = np.arange(PERIOD, dtype=np.uint32) * np.uint32(2654435761)
    return np.resize((hashed >> 8).astype(np.float32) / np.float32(1 << 24), n)


def total(x: npt.NDArray[np.float32]) -> float:
    return float(x.sum(dtype=np.float64))


def numpy_cos(n: int, batch: int) -> Entry:
    x, y = values(n), values(n)
    return Entry(NUMPY, wall_clock(lambda: np.cos(x, y), batch), total(np.cos(x)))


def numpy_matmul(m: int, n: int, k: int, transposed: bool) -> Entry:
    a = values(m * k).reshape(m, k)
    b = values(n * k).reshape(n, k).T if transposed else values(n * k).reshape(k, n)
    c = a @ b
    blas = np.show_config(mode="dicts")["Build Dependencies"]["blas"]
    name = f"{NUMPY}, {blas['name']} {blas['version']}"
    return Entry(name, wall_clock(lambda: np.matmul(a, b, out=c)), total(c))


def torch_op(op: str, n: int) -> Entry:
    import torch  # here, so that the NumPy rows run without it

    # Cloned, to be aligned and placed as PyTorch's own allocator sees fit.
    x, y = (torch.from_numpy(values(n)).clone() for _ in range(2))
    f = {
        "add_": lambda: y.add_(x),
        "cos": lambda: torch.cos(x, out=y),
        "abs, sum": lambda: torch.abs(x, out=y).sum(),
        "sum alone": x.sum,
    }[op]
    name = f"PyTorch {torch.__version__.split('+')[0]} {op}, {torch.get_num_threads()} threads"
    return Entry(name, wall_clock(f), total(f().numpy()))
