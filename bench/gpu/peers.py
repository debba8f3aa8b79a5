"""The programs of bench/gpu/programs in CuPy and PyTorch.

    peers.py PEER WORKLOAD SIDE

prints a checksum and the best time, as the Quasar programs do. The peers numpy, torch-cpu and
torch-cpu-compiled run the same code without a GPU.
"""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

Array = Any
Work = tuple[Callable[..., Array], tuple[Any, ...]]


class Library:
    """CuPy or NumPy. `xp` is the module, and the methods are what PyTorch spells differently."""

    def __init__(self, module: str) -> None:
        self.xp: Any = importlib.import_module(module)

    def wait(self) -> None:
        if self.xp.__name__ == "cupy":
            self.xp.cuda.Device().synchronize()

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        return work

    def cast(self, x: Array, name: str) -> Array:
        return x.astype(name)

    def pad(self, x: Array) -> Array:
        return self.xp.pad(x, 1)

    def softmax(self, x: Array) -> Array:
        e = self.xp.exp(x - x.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def histogram(self, x: Array) -> Array:
        return self.xp.bincount(self.cast(256 * x, "int32").ravel(), minlength=256)

    def copy(self, to: Array, x: Array) -> Array:
        self.xp.copyto(to, x)
        return to


class Torch(Library):
    def __init__(self, device: str, compiled: bool) -> None:
        super().__init__("torch")
        self.device, self.compiled = device, compiled
        self.xp.set_default_device(device)

    def wait(self) -> None:
        if self.device == "cuda":
            self.xp.cuda.synchronize()

    def prepare(self, work: Callable[..., Array]) -> Callable[..., Array]:
        return self.xp.compile(work) if self.compiled else work

    def cast(self, x: Array, name: str) -> Array:
        return x.to(getattr(self.xp, name))

    def pad(self, x: Array) -> Array:
        return self.xp.nn.functional.pad(x, (1, 1, 1, 1))

    def softmax(self, x: Array) -> Array:
        return self.xp.softmax(x, 1)

    def histogram(self, x: Array) -> Array:
        return self.xp.histc(x, 256, 0, 1)

    def copy(self, to: Array, x: Array) -> Array:
        return to.copy_(x)


PEERS: dict[str, Callable[[], Library]] = {
    "cupy": lambda: Library("cupy"),
    "torch": lambda: Torch("cuda", compiled=False),
    "torch-compiled": lambda: Torch("cuda", compiled=True),
    "numpy": lambda: Library("numpy"),
    "torch-cpu": lambda: Torch("cpu", compiled=False),
    "torch-cpu-compiled": lambda: Torch("cpu", compiled=True),
}


class Workloads:
    """Each public method returns a function to time and its arguments."""

    def __init__(self, library: Library, n: int) -> None:
        self.library, self.xp, self.n = library, library.xp, n

    def _noise(self, count: int, seed: int) -> Array:
        k = self.xp.arange(count, dtype=self.xp.int32) + 10007 * seed
        a, b = k % 32749, k % 32719
        h = (a * b + 7919 * a) % 46337
        return self.library.cast((h * h + b) % 46327 % 1024, "float32") / 1024

    def _image(self, seed: int) -> Array:
        return self._noise(self.n**2, seed).reshape(self.n, self.n)

    def checksum(self, x: Array) -> float:
        flat = self.library.cast(x, "float32").reshape(-1)
        return float((flat * (self._noise(len(flat), 0) - self._noise(len(flat), 9))).sum(dtype=self.xp.float64))

    def copy(self) -> Work:
        return self.library.copy, (self._image(2), self._image(1))

    def blend(self) -> Work:
        return self.library.prepare(lambda a, b, mask: mask * a + (1 - mask) * b), (self._image(1), self._image(2), self._image(3))

    def tone_curve(self) -> Work:
        xp = self.xp
        return self.library.prepare(lambda x: xp.clip(1.05 * (1 - xp.exp(-2.5 * x) + 0.001) ** 0.45, None, 1)), (self._image(1),)

    def sobel(self) -> Work:
        xp, pad = self.xp, self.library.pad

        def work(x: Array) -> Array:
            gx = x[:-2, 2:] + 2 * x[1:-1, 2:] + x[2:, 2:] - x[:-2, :-2] - 2 * x[1:-1, :-2] - x[2:, :-2]
            gy = x[2:, :-2] + 2 * x[2:, 1:-1] + x[2:, 2:] - x[:-2, :-2] - 2 * x[:-2, 1:-1] - x[:-2, 2:]
            return pad(xp.sqrt(gx * gx + gy * gy))

        return self.library.prepare(work), (self._image(1),)

    def _repeated(self, step: Callable[[Array], Array], times: int, x: Array) -> Work:
        prepared = self.library.prepare(step)

        def work(u: Array) -> Array:
            for _ in range(times):
                u = prepared(u)
            return u

        return work, (x,)

    def diffusion(self) -> Work:
        roll = self.xp.roll
        return self._repeated(lambda u: 0.6 * u + 0.1 * (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1)), 10, self._image(1))

    def demosaic(self) -> Work:
        xp, pad = self.xp, self.library.pad

        def work(own: Array, row: Array, column: Array) -> Array:
            x = pad(own)
            sides, ends = (x[1:-1, :-2] + x[1:-1, 2:]) / 2, (x[:-2, 1:-1] + x[2:, 1:-1]) / 2
            corners = (x[:-2, :-2] + x[:-2, 2:] + x[2:, :-2] + x[2:, 2:]) / 4
            red = xp.where(row, xp.where(column, own, sides), xp.where(column, ends, corners))
            blue = xp.where(row, xp.where(column, corners, ends), xp.where(column, sides, own))
            return xp.stack([red, xp.where(row == column, (sides + ends) / 2, own), blue], 2)

        even = xp.arange(self.n) % 2 == 0
        return self.library.prepare(work), (self._image(1), even[:, None], even[None, :])

    def standardise(self) -> Work:
        def work(x: Array) -> Array:
            centred = x - x.mean()
            return centred / (centred * centred).mean() ** 0.5

        return self.library.prepare(work), (self._image(1),)

    def softmax(self) -> Work:
        return self.library.prepare(self.library.softmax), (8 * self._image(1).reshape(-1, 1024),)

    def histogram(self) -> Work:
        return self.library.prepare(self.library.histogram), (self._image(1) ** 2,)

    def mandelbrot(self) -> Work:
        xp = self.xp

        def work(real: Array, imag: Array) -> Array:
            x = y = counts = 0 * (real + imag)
            for _ in range(64):
                inside = x * x + y * y <= 4
                x, y, counts = xp.where(inside, x * x - y * y + real, x), xp.where(inside, 2 * x * y + imag, y), counts + inside
            return counts

        steps = 3 * xp.arange(self.n, dtype=xp.float32) / self.n
        return self.library.prepare(work), (steps[None, :] - 2, steps[:, None] - 1.5)

    def product(self) -> Work:
        return self.library.prepare(lambda a, b: a @ b), (self._image(1) - 0.5, self._image(2) - 0.5)

    def fourier_filter(self) -> Work:
        fft = self.xp.fft
        return self.library.prepare(lambda x, response: fft.ifft2(fft.fft2(x) * response).real), (self._image(1), self._image(2))

    def launches(self) -> Work:
        roll = self.xp.roll
        return self._repeated(lambda u: 0.999 * roll(u, 1, 0) + 0.001 * u, 2000, self._noise(64, 1))


def main(peer: str, name: str, side: str) -> None:
    library = PEERS[peer]()
    workloads = Workloads(library, int(side))
    work, arguments = getattr(workloads, name)()
    result, best = work(*arguments), float("inf")
    for _ in range(5):
        library.wait()
        start = time.perf_counter()
        result = work(*arguments)
        library.wait()
        best = min(best, time.perf_counter() - start)
    del arguments
    print("checksum", workloads.checksum(result))
    print("seconds", best)


if __name__ == "__main__":
    main(*sys.argv[1:])
