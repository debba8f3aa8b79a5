"""The table of cases, and what harness.q does for them: inputs, digests and timing."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

import peers

FOLDER = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Side:
    """The work of a case in one language, and the expression for what is compared."""

    work: str
    result: str

    @staticmethod
    def parse(text: str) -> "Side":
        work, _, result = text.partition(" => ")
        return Side(work, result or "r")


@dataclass(frozen=True)
class Case:
    section: str
    quasar: Side
    python: Side
    flags: tuple[str, ...]

    @property
    def name(self) -> str:
        return re.findall(r"(\w+)\(", self.quasar.work)[0]

    @property
    def tolerance(self) -> float:
        return max((float(flag[1:]) for flag in self.flags if flag.startswith("~")), default=0.0)

    @property
    def statement(self) -> str:
        return self.quasar.work if " = " in self.quasar.work else "r = " + self.quasar.work


def read_rows(name: str) -> Iterator[tuple[str, list[str]]]:
    """Yields the fields of each row of a table, with the heading above it."""
    section = ""
    for line in (FOLDER / name).read_text().splitlines():
        if line.startswith("## "):
            section = line[3:]
        elif line and not line.startswith("#"):
            yield section, line.split(" :: ")


def read_cases(name: str) -> list[Case]:
    return [
        Case(section, Side.parse(quasar), Side.parse(python), tuple(" ".join(flags).split()))
        for section, (quasar, python, *flags) in read_rows(name)
    ]


INPUTS = {quasar.split()[0]: (quasar, python) for _, (quasar, python) in read_rows("inputs.txt")}


def inputs_in(text: str) -> list[str]:
    words = set(re.findall(r"(?<![\w.])\w+", re.sub(r'"[^"]*"', "", text)))
    return [name for name in INPUTS if name in words]


def noise(shape: tuple[int, ...], seed: int) -> np.ndarray:
    h = np.arange(7919 * seed, 7919 * seed + int(np.prod(shape)), dtype=np.uint32)
    for shift in (15, 13):
        h *= np.uint32(73244475)
        h ^= h >> shift
    h *= np.uint32(73244475)
    return (((h >> 20).astype(np.float32) + 0.5) / 4096).reshape(shape)


@lru_cache(maxsize=2)
def weights(count: int, seed: int) -> np.ndarray:
    return noise((count,), seed).astype(np.float64) - 0.5


@dataclass(frozen=True)
class Digest:
    size: list[int]
    sums: list[float]
    magnitude: float

    @staticmethod
    def of(result: Any) -> "Digest":
        a = np.asarray(result)
        size = [1] * (2 - a.ndim) + list(a.shape)
        while len(size) > 2 and size[-1] == 1:
            size.pop()
        flat = (a.real + 2 * a.imag if np.iscomplexobj(a) else a).astype(np.float64).ravel()
        return Digest(size, [float(flat @ weights(a.size, seed)) for seed in (101, 102)], float(np.linalg.norm(flat)))


class Workspace:
    """The inputs at one size and precision, made when first named."""

    def __init__(self, extents: dict[str, int], real: type, modules: dict[str, Any]) -> None:
        self.extents = extents
        self.names: dict[str, Any] = {**vars(peers), **modules, **extents, "real": real}
        self.names["noise"] = lambda shape, seed: noise(shape, seed).astype(real, copy=False)
        self.make = lru_cache(maxsize=6)(lambda name: eval(INPUTS[name][1], self.names))

    def scope(self, side: Side) -> dict[str, Any]:
        return {**self.names, **{name: self.make(name) for name in inputs_in(f"{side.work} {side.result}")}}

    def batch(self, side: Side) -> Callable[[int], Any]:
        """Returns a function that does the work so many times, and gives the last result."""
        scope = self.scope(side)
        exec(f"def batch(count):\n    for _ in range(count):\n        r = {side.work}\n    return r", scope)
        return scope["batch"]

    def digest(self, side: Side, result: Any) -> Digest:
        return Digest.of(eval(side.result, {**self.scope(side), "r": result}))

    def preamble(self, text: str) -> list[str]:
        """Returns the Quasar statements that make the inputs which a text names."""
        return ["; ".join(f"{name} = {n}" for name, n in self.extents.items())] + [INPUTS[name][0] for name in inputs_in(text)]


def seconds_per_call(batch: Callable[[int], Any]) -> tuple[float, Any]:
    """Times as harness.q does, but lets one very long call suffice, since it has nothing to compile."""
    best, calls, steady, batches = float("inf"), 1, 0, 0
    while steady < 4 and (best < 0.02 or batches < (3 if best < 0.3 else 1)):
        start = time.perf_counter()
        result = batch(calls)
        each = (time.perf_counter() - start) / calls
        steady = 0 if each < 0.9 * best else steady + 1
        best = min(best, each)
        calls = int(min(max(0.005 / best, 1), 1e6))
        batches += 1
    return best, result
