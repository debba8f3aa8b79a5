#!/usr/bin/env python3
"""Check Blazar on an NVIDIA GPU, then time it beside CuPy and PyTorch, eager and compiled.

It needs Go, NVRTC, and both libraries in the Python that runs it. Each program runs in a process of its own, and prints
a checksum and the best of five repetitions after one to warm up. The exit status is 1 if a test or a program fails or
checksums differ. A missed target is only reported.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PATIENCE = 300  # seconds for one program, with its compiling
LAUNCHES = 2000  # in programs/launches.q


@dataclass(frozen=True)
class Workload:
    name: str
    shrink: int = 1  # divides the side of its images
    images: int = 0  # that an element-wise or stencil program must read and write
    tolerance: float = 2e-3


WORKLOADS = [
    Workload("blend", images=4),
    Workload("tone_curve", images=2),
    Workload("sobel", images=2),
    Workload("diffusion", images=20),
    Workload("demosaic", shrink=2, images=4),
    Workload("standardise"),
    Workload("softmax"),
    Workload("histogram"),
    Workload("mandelbrot", shrink=4, tolerance=5e-2),  # rounding moves points across the boundary
    Workload("product", shrink=4),
    Workload("fourier_filter", shrink=4),
    Workload("launches"),
]


@dataclass(frozen=True)
class Result:
    checksum: float
    seconds: float


def measure(*command: object) -> Result | None:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, check=False, timeout=PATIENCE)
    except subprocess.TimeoutExpired as error:
        print(error, file=sys.stderr)
        return None
    if done.returncode != 0:
        print(" ".join(words), "failed:", *done.stderr.splitlines()[-6:], sep="\n  ", file=sys.stderr)
        return None
    figures = dict(line.split() for line in done.stdout.splitlines()[-2:])
    return Result(float(figures["checksum"]), float(figures["seconds"]))


def measure_peer(peer: str, name: str, side: int) -> Result | None:
    return measure(sys.executable, HERE / "peers.py", peer, name, side)


def filling_side() -> int:
    """The largest power of two for which the 16 images that eager code may hold fit the card, and eight the host."""
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    card = int(subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[0]) << 20
    host = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(1 << int(math.log2(min(card / 16, host / 8) / 4) / 2), 1 << 15)


def run_tests(device: str) -> bool:
    command = ["go", "test", "-count=1", "-timeout=30m"]
    on_device = os.environ | {"BLAZAR_TEST_GPU": device, "BLAZAR_TEST_SEEDS": "0-29"}
    suites = [["./internal/device/gpu", "-skip", "Mock"], ["./internal/quasar/region", "-run", "OnTheGPU", "-gpu-programs", "20"]]
    return all([subprocess.run(command + suite, cwd=ROOT, env=on_device, check=False).returncode == 0 for suite in suites])


def compare(blazar: Path, options: argparse.Namespace) -> bool:
    side, peers = options.side or filling_side(), options.peers.split(",")
    copies = [measure_peer(peer, "copy", side) for peer in peers if not peer.endswith("compiled")]
    bandwidth = max((8 * side**2 / copy.seconds for copy in copies if copy), default=math.nan)
    print(f"images of {side} x {side}; a copy moves {bandwidth / 1e9:.0f} GB/s; times in ms")
    print(f"{'':16}", *(f"{name:>18}" for name in ["blazar", *peers]), f"{'speed-up':>9} {'of copy':>8}")
    ok, ratios, shares, launch = True, [], [], math.nan
    for w in WORKLOADS:
        if options.only and w.name not in options.only.split(","):
            continue
        n = side // w.shrink
        own = measure(blazar, "run", "--device", options.device, HERE / "programs" / f"{w.name}.q", n)
        others = [measure_peer(peer, w.name, n) for peer in peers]
        row = [f"{w.name:16}", *(f"{r.seconds * 1e3:18.3f}" if r else f"{'failed':>18}" for r in [own, *others])]
        ok = ok and all([own, *others])
        if own and any(others):
            ratios.append(min(r.seconds for r in others if r) / own.seconds)
            row.append(f"{ratios[-1]:8.2f}x")
            if w.images:
                shares.append(4 * w.images * n**2 / own.seconds / bandwidth)
                row.append(f"{shares[-1]:8.0%}")
            if w.name == "launches":
                launch = own.seconds / LAUNCHES
            for peer, r in zip(peers, others):
                if r and not math.isclose(own.checksum, r.checksum, rel_tol=w.tolerance):
                    ok = False
                    row.append(f"WRONG: checksum {own.checksum}, but {r.checksum} in {peer}")
        print(*row, flush=True)
    mean = statistics.geometric_mean(ratios) if ratios else math.nan
    least = min(shares, default=math.nan)
    for text, figure, met in [
        (f"{mean:.2f}x the fastest peer, in geometric mean (target 2x)", mean, mean >= 2),
        (f"at least {least:.0%} of copy bandwidth on element-wise and stencil work (target 80%)", least, least >= 0.8),
        (f"{launch * 1e6:.1f} us a launch, host and device together (target 5 us)", launch, launch < 5e-6),
    ]:
        if not math.isnan(figure):
            print("met:   " if met else "missed:", text)
    return ok


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blazar", type=Path, help="the command to time (default: build it)")
    parser.add_argument("--device", choices=["cuda", "opencl"], default="cuda")
    parser.add_argument("--peers", default="cupy,torch,torch-compiled", help="see peers.py")
    parser.add_argument("--side", type=int, help="of the images: a power of two from 128 on (default: fill the card)")
    parser.add_argument("--only", help="comma-separated names of programs")
    parser.add_argument("--no-tests", action="store_true", help="leave out the Go tests")
    options = parser.parse_args()
    os.environ["CGO_ENABLED"] = "0"
    # NVRTC comes with PyTorch's wheels, where the system's loader does not look.
    for library in (found for folder in sys.path for found in Path(folder).glob("nvidia/*/lib/libnvrtc.so.*")):
        os.environ.setdefault("CUDA_PATH", str(library.parents[1]))
    with tempfile.TemporaryDirectory() as folder:
        blazar = (options.blazar or Path(folder, "blazar")).resolve()
        if not options.blazar:
            subprocess.run(["go", "build", "-o", blazar, "./cmd/blazar"], cwd=ROOT, check=True)
        subprocess.run([blazar, "devices"], check=True)
        passed = options.no_tests or run_tests(options.device)
        return 0 if compare(blazar, options) and passed else 1


if __name__ == "__main__":
    sys.exit(main())
