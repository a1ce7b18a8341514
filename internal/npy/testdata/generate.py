"""Writes this folder's fixtures with NumPy: python generate.py"""

from pathlib import Path

import numpy as np


def main() -> None:
    here = Path(__file__).parent
    for name in "float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64".split():
        info = np.finfo(name) if name.startswith("float") else np.iinfo(name)
        np.save(here / f"{name}.npy", np.array([[info.min, 0, 1], [2, 100, info.max]], dtype=name))
    cube = np.arange(24, dtype="<f4").reshape(2, 3, 4)
    np.save(here / "fortran.npy", np.asfortranarray(cube))
    np.save(here / "big-endian.npy", cube.astype(">f4"))
    np.save(here / "fortran-big-endian.npy", np.asfortranarray(cube.astype(">f4")))
    for major in (2, 3):
        with open(here / f"version{major}.npy", "wb") as f:
            np.lib.format.write_array(f, cube, version=(major, 0))
    np.save(here / "vector.npy", cube.ravel())
    np.save(here / "scalar.npy", np.float32(7))
    np.save(here / "empty.npy", np.zeros((0, 3), dtype="f4"))
    np.save(here / "float16.npy", cube.astype("f2"))
    np.save(here / "structured.npy", np.zeros(2, dtype=[("x", "f4"), ("y", "i4")]))
    np.savez(here / "archive.npz", cube=cube)


if __name__ == "__main__":
    main()
