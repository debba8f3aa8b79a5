"""Times each array function of Blazar's library beside NumPy or SciPy, and compares their results.

Run it on an idle machine. A ratio above 1 means that Blazar is faster. "First" is Blazar's first call
in a new process without a cache, so it includes any compilation. The exit status is 1 if a case fails.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import FOLDER, Case, Digest, Workspace, inputs_in, read_cases, seconds_per_call

SIDES = {"64": (8, 4), "512": (512, 64), "4096": (4096, 256), "prime": (509, 61)}  # of an image, and of a volume of as many elements
TOLERANCE = 1e-3

# Each round stores into every input at a place that the compiler cannot know, so that no work can leave the loop,
# and reads the results of the round before at such a place, so that all of them must be computed and stored.
PROGRAM = """import "{harness}"
{preamble}
tic()
{statement}
first = toc("") / 1000
print size({result}), digest({result})
spots = ivec(2)
seen = zeros(1)
function [{outputs}] = batch(calls : int, {outputs})
    {attribute}for round = 1..calls
        turn = and(round, 1)
        {read}
        {touch}
        {statement}
    end
end
batch({warm_up}, {outputs})
print [first, seconds_per_call(calls -> batch(calls, {outputs}))]
"""


@dataclass(frozen=True)
class Timing:
    case: Case
    size: str
    peer: float
    blazar: float
    first: float

    @property
    def ratio(self) -> float:
        return self.peer / self.blazar


def program_for(case: Case, workspace: Workspace, interpreted_loop: bool) -> str:
    outputs = case.statement.split(" = ")[0].strip("[]").split(", ")
    return PROGRAM.format(
        harness=FOLDER / "harness.q",
        preamble="\n".join(workspace.preamble(f"{case.quasar.work} {case.quasar.result}")),
        attribute="{!interpreted for}; " if interpreted_loop else "",
        warm_up=500 if workspace.extents["M"] < 100 else 0,  # small calls are compiled once they have recurred
        statement=case.statement,
        result=case.quasar.result,
        outputs=", ".join(outputs),
        touch="; ".join(f"{name}[spots[turn]] = {name}[spots[1 - turn]]" for name in inputs_in(case.quasar.work)),
        read="; ".join(f"seen[0] += element({name}, spots[turn])" for name in outputs),
    )


def measure(case: Case, size: str, workspace: Workspace, options: argparse.Namespace) -> Timing:
    """Raises ValueError if Blazar fails or disagrees."""
    peer, result = seconds_per_call(workspace.batch(case.python))
    want: Digest = workspace.digest(case.python, result)
    del result
    program = Path(options.keep) / f"{case.name}_{size}.q"
    program.write_text(program_for(case, workspace, options.interpreted_loop))
    command = [options.blazar, "run", "--precision", options.precision, program]
    run = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "BLAZAR_CACHE": "off"}, check=False)
    if run.returncode != 0:
        raise ValueError(run.stderr.strip())
    *extents, a, b, first, blazar = map(float, run.stdout.translate(str.maketrans("[],", "   ")).split())
    if extents != want.size or not np.allclose([a, b], want.sums, rtol=0, atol=max(TOLERANCE, case.tolerance) * want.magnitude):
        raise ValueError(f"Blazar gives the size {extents} and the digest {[a, b]}, but its peer {want}")
    return Timing(case, size, peer, blazar, first)


def best_of(rounds: list[Timing]) -> Timing:
    return Timing(rounds[0].case, rounds[0].size, min(t.peer for t in rounds), min(t.blazar for t in rounds), min(t.first for t in rounds))


def duration(seconds: float) -> str:
    unit, scale = next((u, s) for u, s in (("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9), ("ns", 0)) if seconds >= s)
    return f"{seconds / (scale or 1e-9):6.1f} {unit:2}"


def summarise(timings: list[Timing]) -> None:
    counted = [t for t in timings if "exempt" not in t.case.flags]
    for size in [*SIDES, "all sizes"]:
        if ratios := [t.ratio for t in counted if size in (t.size, "all sizes")]:
            slower = sum(ratio < 1 for ratio in ratios)
            print(f"{size}: geometric mean {statistics.geometric_mean(ratios):.2f} over {len(ratios)} cases, {slower} slower")
    for title, chosen in (("slower", [t for t in counted if t.ratio < 1]), ("exempt", [t for t in timings if t not in counted])):
        if chosen:
            print(f"{title}:", ", ".join(f"{t.case.name} {t.size} {t.ratio:.2f}" for t in sorted(chosen, key=lambda t: t.ratio)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 bench/library", description=__doc__)
    parser.add_argument("--blazar", help="the blazar command (default: build it)")
    parser.add_argument("--only", help="comma-separated functions, or headings of the table (default: all)")
    parser.add_argument("--sizes", default="64,512,4096", help="some of 64 (8 x 8), 512 (512 x 512), 4096 (4096 x 4096) and prime (509 x 509)")
    parser.add_argument("--table", default="cases.txt", help="the cases: cases.txt or shapes.txt")
    parser.add_argument("--precision", choices=("single", "double"), default="single")
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=1, metavar="N", help="time both sides N times, and keep the best")
    parser.add_argument("--slow", action="store_true", help="also run the cases whose time grows with the cube of 4096")
    parser.add_argument("--interpreted-loop", action="store_true", help="keep the loop around each call from being compiled")
    parser.add_argument("--keep", metavar="DIR", help="leave the Quasar programs in this folder")
    options = parser.parse_args()

    cases, sizes = read_cases(options.table), options.sizes.split(",")
    wanted = set(options.only.split(",") if options.only else [case.name for case in cases])
    if unknown := (wanted - {case.name for case in cases} - {case.section for case in cases}) | (set(sizes) - set(SIDES)):
        parser.error("no such function, heading or size: " + ", ".join(sorted(unknown)))

    timings, failures = [], 0
    with tempfile.TemporaryDirectory() as temporary:
        options.keep = options.keep or temporary
        Path(options.keep).mkdir(parents=True, exist_ok=True)
        if not options.blazar:
            options.blazar = f"{temporary}/blazar"
            subprocess.run(["go", "build", "-o", options.blazar, "./cmd/blazar"], cwd=FOLDER.parents[1], check=True)
        print(f"{'':52}{'Size':>5} {'Peer':>9} {'Blazar':>9} {'Ratio':>7} {'First':>9}")
        for size in sizes:
            side, edge = SIDES[size]
            workspace = Workspace({"M": side, "N": side, "D": edge, "E": edge, "F": edge}, getattr(np, options.precision), {})
            for case in cases:
                if not wanted & {case.name, case.section} or size == "4096" and "slow" in case.flags and not options.slow:
                    continue
                try:
                    t = best_of([measure(case, size, workspace, options) for _ in range(options.rounds)])
                except ValueError as problem:
                    failures += 1
                    print(f"{case.quasar.work} at {size} failed: {problem}", file=sys.stderr)
                    continue
                timings.append(t)
                call = case.quasar.work.split(" = ")[-1]
                print(f"{call:52.51}{size:>5} {duration(t.peer)} {duration(t.blazar)} {t.ratio:7.2f} {duration(t.first)}", flush=True)
    summarise(timings)
    return 1 if failures else 0


sys.exit(main())
