#!/usr/bin/env python3
"""Time `blazar mln query` beside pyAgrum and C, and check that their answers agree.

    python3 bench/mln/run.py [--blazar PATH] [--only NAME,...] [--rounds N] [FOLDER...]

It needs gcc, and pyAgrum and NumPy in the Python that runs it. Without folders it makes the models in models.py. A folder
holds a case, or folders of cases: model.mln, evidence.db, and args with what follows `blazar mln query`. An expected.txt
is checked too, and a peer.c is built with OpenMP and run on model.mln in place of pyAgrum.

Blazar and C are timed as whole processes. pyAgrum is timed for its inference alone, with the model already ground, on one
thread or on all, whichever is faster. The programs take turns, and each figure is a median. The exit status is 1 if answers differ.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import agrum
import models

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 2e-9

Answers = dict[str, float]
Program = Callable[[], tuple[float, Answers]]


def parse(text: str) -> Answers:
    return {atom: float(p) for p, atom in (line.split(" ", 1) for line in text.splitlines())}


def process(command: list[str], case: Path, **environment: str) -> Program:
    def run() -> tuple[float, Answers]:
        with tempfile.TemporaryFile("w+") as out:
            env = os.environ | environment
            start = time.perf_counter()
            subprocess.run(command, cwd=case, env=env, stdout=out, check=True)
            seconds = time.perf_counter() - start
            out.seek(0)
            return seconds, parse(out.read())

    return run


def peers(case: Path, arguments: list[str], scratch: Path) -> tuple[str, list[Program]]:
    if (case / "peer.c").exists():
        binary = str(scratch / "peer")
        subprocess.run(["gcc", "-O3", "-march=native", "-ffast-math", "-fopenmp", str(case / "peer.c"), "-o", binary, "-lm"], check=True)
        return "C", [process([binary, "model.mln"], case)]
    field = agrum.ground(case, arguments)
    if field is None:
        return "none", []
    return "pyAgrum", [lambda n=threads: agrum.infer(field, n) for threads in {1, os.cpu_count() or 1}]


def agree(ours: Answers, theirs: Answers) -> bool:
    """A peer may answer more, or leave out what the evidence decides."""
    shared = ours.keys() & theirs.keys()
    return all(abs(ours[atom] - theirs[atom]) <= TOLERANCE for atom in shared) and all(ours[atom] in (0, 1) for atom in ours.keys() - shared)


def measure(case: Path, blazar: str, rounds: int, scratch: Path) -> bool:
    arguments = shlex.split((case / "args").read_text())
    command = [blazar, "mln", "query", *arguments]
    name, others = peers(case, arguments, scratch)
    programs = [process(command, case, BLAZAR_CACHE=str(scratch / "cache")), process(command, case, BLAZAR_CACHE="off"), *others]
    answers = [program()[1] for program in programs]
    if (case / "expected.txt").exists():
        answers.append(parse((case / "expected.txt").read_text()))
    times = [[program()[0] for program in programs] for _ in range(rounds)]
    warm, cold, *theirs = (1000 * statistics.median(column) for column in zip(*times))
    versus = f"{min(theirs):.1f} | {min(theirs) / warm:.1f}× | {min(theirs) / cold:.1f}×" if theirs else "| |"
    is_right = all(agree(answers[0], other) for other in answers)
    print(f"| {case.name} | {warm:.1f} | {cold:.1f} | {name} | {versus} |{'' if is_right else ' ANSWERS DIFFER'}", flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--blazar", type=Path, help="the command to time (default: build it)")
    parser.add_argument("--only", help="comma-separated names of cases")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        blazar = str((options.blazar or scratch / "blazar").resolve())
        if not options.blazar:
            subprocess.run(["go", "build", "-o", blazar, "./cmd/blazar"], cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        cases = [path.parent for folder in options.folders for path in sorted(folder.resolve().rglob("args"))]
        if not options.folders:
            cases = models.write(scratch / "models")
        cases = [case for case in cases if not options.only or case.name in options.only.split(",")]
        if not cases:
            parser.error("there is no such case")
        print("| Case | Blazar, ms | Without its cache | Peer | Peer, ms | Ratio | Without the cache |\n|---|--:|--:|---|--:|--:|--:|")
        return 0 if all([measure(case, blazar, options.rounds, scratch) for case in cases]) else 1


if __name__ == "__main__":
    sys.exit(main())
