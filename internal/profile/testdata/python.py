"""Writes python.pstats and python_counts.pstats, with both of Python's profilers. Run it in this folder."""

import cProfile
import profile
import pstats


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def größe(count: int) -> list[int]:
    return sorted(range(count), key=lambda i: -i)


def main() -> None:
    fib(15)
    größe(2000)


for profiler, name in ((cProfile.Profile(), "python.pstats"), (profile.Profile(), "python_counts.pstats")):
    profiler.runcall(main)
    pstats.Stats(profiler).strip_dirs().dump_stats(name)
