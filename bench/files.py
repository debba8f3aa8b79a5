"""Times reading and writing each file format beside the fastest of Python's libraries, and compares what is read.

Both sides go from a file in the page cache to single-precision numbers, or from those to a new file, and the best
round counts. A ratio above 1 means that Blazar is faster. Blazar's memory is the peak of a process that reads once; the
peer's is what one read adds to its process. It needs Linux, NumPy, Pillow, OpenCV, tifffile, imagecodecs, pandas and PyArrow,
and GNU time.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import tifffile
from PIL import Image

Reader = Callable[[str], np.ndarray]
Writer = Callable[[str, np.ndarray], object]

FRAMES = 64  # of a stack or a video, which has as many pixels in all as an image


def waves(shape: tuple[int, ...], top: float) -> np.ndarray:
    """Smooth waves from 0 to top, with noise of a hundredth of that."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    planes = [0.5 + 0.2 * np.sin(x / (30 + c) + y / 70, dtype="f4") + 0.2 * np.cos(y / (40 + c), dtype="f4") for c in range(np.prod(shape[2:], dtype=int))]
    noise = np.random.default_rng(1).standard_normal(shape, "f4")
    return top * (np.stack(planes, -1).reshape(shape) + 0.01 * noise)


DATA: dict[str, Callable[[int], np.ndarray]] = {
    "rgb": lambda side: waves((side, side, 3), 255),
    "deep": lambda side: waves((side, side), 4095),
    "pages": lambda side: np.moveaxis(waves((side // 8, side // 8, FRAMES), 4095), 2, 0).copy(),
    "frames": lambda side: np.stack([np.roll(waves((side // 8, side // 8, 3), 255), k, 1) for k in range(FRAMES)]),
    "table": lambda side: waves((side * side // 80, 10), 1000),
}


def whole(x: np.ndarray, dtype: str) -> np.ndarray:
    return np.rint(x).clip(0, np.iinfo(dtype).max).astype(dtype)


def read_video(path: str) -> np.ndarray:
    video, frames = cv2.VideoCapture(path), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame)
    return np.stack(frames)


def write_video(path: str, frames: np.ndarray) -> None:
    video = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"FFV1"), 25, frames.shape[2:0:-1])
    for frame in frames:
        video.write(whole(frame, "u1"))
    video.release()


def write_table(path: str, x: np.ndarray) -> None:
    pyarrow.csv.write_csv(pa.table({f"c{k}": column for k, column in enumerate(x.T)}), path)


@dataclass(frozen=True)
class Case:
    name: str
    data: str
    read: str  # Quasar that sets x from path
    write: str  # Quasar that saves x to path, if Blazar writes such files
    readers: dict[str, Reader]
    writers: dict[str, Writer] = field(default_factory=dict)  # the first makes the file that is read


IMAGE: dict[str, Reader] = {"OpenCV": lambda p: cv2.imread(p, cv2.IMREAD_UNCHANGED), "Pillow": lambda p: np.asarray(Image.open(p))}
TIFF: dict[str, Reader] = {"tifffile": lambda p: tifffile.imread(p, maxworkers=os.cpu_count())}
IMREAD, IMWRITE, DEEP = "x = imread(path)", "imwrite(path, x)", "imwrite(path, x, uint16)"
PAGES = "x = tiffread(path).slices"


def opencv(dtype: str) -> dict[str, Writer]:
    return {"OpenCV": lambda p, x: cv2.imwrite(p, whole(x, dtype))}


def tiff(dtype: str, **options: object) -> dict[str, Writer]:
    return {"tifffile": lambda p, x: tifffile.imwrite(p, whole(x, dtype), **options)}


CASES = [
    Case("rgb.png", "rgb", IMREAD, IMWRITE, IMAGE | {"imagecodecs": imagecodecs.imread}, opencv("u1")),
    Case("deep.png", "deep", IMREAD, DEEP, IMAGE | {"imagecodecs": imagecodecs.imread}, opencv("u2")),
    Case("rgb.jpg", "rgb", IMREAD, IMWRITE, IMAGE, opencv("u1")),
    Case("rgb.ppm", "rgb", IMREAD, IMWRITE, IMAGE, opencv("u1")),
    Case("rgb.bmp", "rgb", IMREAD, IMWRITE, IMAGE, opencv("u1")),
    Case("deep.tif", "deep", IMREAD, DEEP, TIFF, tiff("u2")),
    Case("lzw.tif", "rgb", IMREAD, "", TIFF | IMAGE, tiff("u1", compression="lzw", predictor=True)),
    Case("pages.tif", "pages", PAGES, "tiffwrite(path, x, uint16)", TIFF, tiff("u2")),
    Case("deflate.tif", "pages", PAGES, "", TIFF, tiff("u2", compression="zlib", predictor=True)),
    Case("rgb.exr", "rgb", IMREAD, IMWRITE, {"OpenCV": IMAGE["OpenCV"]}, {"OpenCV": cv2.imwrite}),
    Case("grey.npy", "deep", "x = load(path)", "save(path, x)", {"NumPy": np.load}, {"NumPy": np.save}),
    Case("grey.npz", "deep", "x = load(path)", "save(path, x)", {"NumPy": lambda p: np.load(p)["arr_0"]}, {"NumPy": np.savez}),
    Case(
        "deep.raw", "deep", 'f = fopen(path); x = float(fread(f, [], uint16)); fclose(f)', 'f = fopen(path, "w"); fwrite(f, x, uint16); fclose(f)',
        {"NumPy": lambda p: np.fromfile(p, "u2")}, {"NumPy": lambda p, x: whole(x, "u2").tofile(p)},
    ),
    Case(
        "table.csv", "table", "x = csvread(path)", "csvwrite(path, x)",
        {"pandas": lambda p: pd.read_csv(p, dtype="f4").to_numpy(), "PyArrow": lambda p: np.column_stack(pyarrow.csv.read_csv(p).columns)},
        {"PyArrow": write_table},
    ),
    Case(
        "ffv1.mkv", "frames",
        f"v = vidopen(path); x = vec[??]({FRAMES}); for k = 0..{FRAMES - 1}; vidreadframe(v); x[k] = float(v.rgb_data); end; vidclose(v)",
        f"v = vidcreate(path); for k = 0..{FRAMES - 1}; vidwriteframe(v, x[k]); end; vidclose(v)",
        {"OpenCV": read_video}, {"OpenCV": write_video},
    ),
]

PROGRAM = """function [] = main(source : string, folder : string)
    [reading, writing] = [1e9, 1e9]
    for turn = 1..{rounds}
        path = source
        tic()
        {read}
        reading = min(reading, toc(""))
        path = sprintf("%s/%d-{name}", folder, turn)
        tic()
        {write}
        writing = min(writing, toc(""))
    end
    print [reading, writing, mean({first})]
end
"""


def kilobytes(field_name: str) -> int:
    return int(re.findall(field_name + r":\s*(\d+)", Path("/proc/self/status").read_text())[0])


def milliseconds(work: Callable[[int], object], rounds: int) -> float:
    def once(turn: int) -> float:
        start = time.perf_counter()
        work(turn)
        return 1000 * (time.perf_counter() - start)

    return min(map(once, range(rounds)))


def run_blazar(blazar: str, case: Case, path: str, rounds: int, write: str) -> tuple[list[float], int]:
    """Returns what the program prints, and its peak memory in kilobytes."""
    program = Path(path).with_name("program.q")
    first = "x[0]" if case.data in ("pages", "frames") else "x"
    program.write_text(PROGRAM.format(rounds=rounds, read=case.read, write=write, name=case.name, first=first))
    run = subprocess.run(["time", "-f", "%M", blazar, "run", program, path, program.parent], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise SystemExit(run.stderr)
    return [float(word) for word in run.stdout.strip("[] \n").split(",")], int(run.stderr.split()[-1])


def measure(blazar: str, case: Case, side: int, rounds: int, folder: str) -> str:
    x, path = DATA[case.data](side), f"{folder}/{case.name}"
    next(iter(case.writers.values()))(path, x)
    read, reader = min((milliseconds(lambda _: f(path).astype("f4", copy=False), rounds), name) for name, f in case.readers.items())
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak
    before, want = kilobytes("VmRSS"), case.readers[reader](path).astype("f4", copy=False)
    added = kilobytes("VmHWM") - before
    (own_read, own_write, mean), _ = run_blazar(blazar, case, path, rounds, case.write)
    if not np.isclose(mean, (want[0] if case.data in ("pages", "frames") else want).mean(dtype="f8"), rtol=1e-3):
        raise SystemExit(f"{case.name}: Blazar reads other numbers than {reader}")
    peak = run_blazar(blazar, case, path, 1, "")[1]
    line = f"{case.name:12}{side:6}{own_read:9.2f}{read:9.2f}{read / own_read:6.2f} {reader:12}{peak >> 10:6}{added >> 10:6}"
    if case.write:
        write, writer = min((milliseconds(lambda k: f(f"{folder}/{name}{k}{case.name}", x), rounds), name) for name, f in case.writers.items())
        sizes = Path(folder, "1-" + case.name).stat().st_size / Path(path).stat().st_size
        line += f"{own_write:9.2f}{write:9.2f}{write / own_write:6.2f} {writer:10}{sizes:5.2f}"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blazar", default="blazar", help="the blazar command")
    parser.add_argument("--only", help="comma-separated names of files, as the output has them (default: all)")
    parser.add_argument("--sides", default="256,4096", help="of the images, as multiples of 16")
    parser.add_argument("--rounds", type=int, default=3, help="twenty times as many for small images")
    options = parser.parse_args()
    os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
    print(f"{'':14}Side  Read ms     Peer Ratio{'':13}    MB  Peer Write ms     Peer Ratio{'':12}Size")
    for side in map(int, options.sides.split(",")):
        for case in CASES:
            rounds = options.rounds * (20 if side < 1000 and case.data != "frames" else 1)
            if not options.only or case.name in options.only.split(","):
                with tempfile.TemporaryDirectory() as folder:
                    print(measure(options.blazar, case, side, rounds, folder), flush=True)


main()
