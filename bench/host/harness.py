"""Timing for the Python peers. harness.q does the same for the Quasar programs."""

import time
from collections.abc import Callable


def random_source() -> Callable[[int], int]:
    """Returns a function that gives a fixed sequence of pseudo-random ints below its argument."""
    seed = 1

    def draw(n: int) -> int:
        nonlocal seed
        seed = (75 * seed + 74) % 65537
        return seed % n

    return draw


def benchmark(work: Callable[[], float]) -> None:
    """Calls work once to warm up and five times more, then prints its result and its best time."""
    result, best = work(), float("inf")
    for _ in range(5):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    print("checksum", result)
    print("seconds", best)
