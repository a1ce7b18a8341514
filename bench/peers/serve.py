"""Runs peers for the Go command: one JSON request a line in, one reply out."""

import importlib
import itertools
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A turn on the wall clock, in seconds, as in clock.go.
TURN_REST = 0.25
TURN_WARM_UP = 0.05
TURN_LENGTH = 0.2
TURN_LEAST = 5  # samples


@dataclass
class Entry:
    """A peer that is ready to run: the twin of entry in race.go."""

    name: str
    turn: Callable[[], list[float]]
    checksum: float = 0.0


def wall_clock(f: Callable[[], object], batch: int = 1) -> Callable[[], list[float]]:
    """Returns a turn that times f, batch calls to a sample."""

    def sample(length: float, least: int) -> list[float]:
        seconds: list[float] = []
        begin = time.perf_counter()
        while len(seconds) < least or time.perf_counter() - begin < length:
            start = time.perf_counter()
            for _ in range(batch):
                f()
            seconds.append((time.perf_counter() - start) / batch)
        return seconds

    def turn() -> list[float]:
        time.sleep(TURN_REST)
        sample(TURN_WARM_UP, 1)
        return sample(TURN_LENGTH, TURN_LEAST)

    return turn


def main() -> None:
    # Libraries print as they please, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    entries: dict[int, Entry] = {}
    handles = itertools.count()

    def answer(request: dict[str, Any]) -> dict[str, object]:
        if request["do"] == "turn":
            return {"seconds": entries[request["handle"]].turn()}
        if request["do"] == "free":
            del entries[request["handle"]]
            return {}
        module, function = request["function"].split(".")
        entry = getattr(importlib.import_module(module), function)(**request.get("args", {}))
        handle = next(handles)
        entries[handle] = entry
        return {"handle": handle, "name": entry.name, "checksum": entry.checksum}

    for line in sys.stdin:
        try:
            reply = json.dumps(answer(json.loads(line)), allow_nan=False)
        except ModuleNotFoundError as e:
            fix = f"install it for {sys.executable}, or name another interpreter with -python"
            reply = json.dumps({"error": f"{e}; {fix}"})
        except Exception as e:  # the row fails, and the others still run
            reply = json.dumps({"error": f"{type(e).__name__}: {e}"})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
