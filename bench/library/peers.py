"""What cases may use on their Python side: NumPy, SciPy, and functions that neither has, written with both."""

from collections.abc import Callable

import numpy as np
from scipy import fft, linalg, ndimage, signal, sparse as scipy_sparse, special  # noqa: F401

Array = np.ndarray
generator = np.random.default_rng(0)
own = np.ascontiguousarray  # where NumPy gives a view and Blazar a new array

XYZ = np.array([[0.4124564, 0.3575761, 0.1804375], [0.2126729, 0.7151521, 0.0721750], [0.0193339, 0.1191920, 0.9503041]])
RGB = np.linalg.inv(XYZ)
WHITE = XYZ.sum(1)
LUMA = np.array([0.299, 0.587, 0.114])
YCBCR = np.array([LUMA * 219, (np.eye(3)[2] - LUMA) * 112 / 0.886, (np.eye(3)[0] - LUMA) * 112 / 0.701]) / 255
FROM_YCBCR = np.linalg.inv(YCBCR)
DB2 = (np.array([1, 3, 3, 1]) + np.sqrt(3) * np.array([1, 1, -1, -1])) / np.sqrt(32)


def mixed(image: Array, matrix: Array) -> Array:
    return (image.reshape(-1, 3) @ matrix.T.astype(image.dtype)).reshape(image.shape[:2] + matrix.shape[:-1])


def to_linear(x: Array) -> Array:
    x = x / 255
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def to_srgb(x: Array) -> Array:
    return 255 * np.where(x <= 0.0031308, 12.92 * x, 1.055 * np.abs(x) ** (1 / 2.4) - 0.055)


def to_lab(image: Array) -> Array:
    t = mixed(to_linear(image), XYZ / WHITE[:, None])
    lab = mixed(np.where(t > 216 / 24389, np.cbrt(t), t * (841 / 108) + 4 / 29), np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]]))
    lab[..., 0] -= 16
    return lab


def from_lab(image: Array) -> Array:
    f = mixed(image, np.array([[1 / 116, 1 / 500, 0], [1 / 116, 0, 0], [1 / 116, 0, -1 / 200]])) + 16 / 116
    return to_srgb(mixed(np.where(f > 6 / 29, f * f * f, (f - 4 / 29) * (108 / 841)), RGB * WHITE))


def to_hsv(image: Array) -> Array:
    r, g, b = np.moveaxis(image, 2, 0)
    most = np.maximum(np.maximum(r, g), b)
    chroma = most - np.minimum(np.minimum(r, g), b)
    hue = np.where(most == r, g - b, np.where(most == g, b - r + 2 * chroma, r - g + 4 * chroma)) / np.maximum(6 * chroma, 1e-30)
    return np.dstack([hue - np.floor(hue), chroma / np.maximum(most, 1e-30), most / 255])


def from_hsv(image: Array) -> Array:
    h, s, v = np.moveaxis(image, 2, 0)
    sectors = [6 * (t - np.floor(t)) for t in (h + 5 / 6, h + 3 / 6, h + 1 / 6)]
    return np.dstack([255 * v * (1 - s * np.clip(np.minimum(k, 4 - k), 0, 1)) for k in sectors])


def mirrored(x: Array, n: int) -> Array:
    """Pads as Quasar's mirror mode does, which repeats the last sample but not the first."""
    return np.pad(np.pad(x, (n, 0), "reflect"), (0, n), "symmetric")


def similarity(x: Array, y: Array) -> float:
    def blur(z: Array) -> Array:
        return ndimage.gaussian_filter(z, 1.5, radius=5)[5:-5, 5:-5]

    a, b = blur(x), blur(y)
    spread, shared = blur(x * x + y * y) - a * a - b * b, blur(x * y) - a * b
    return float(np.mean((2 * a * b + 1e-4) * (2 * shared + 9e-4) / ((a * a + b * b + 1e-4) * (spread + 9e-4))))


def bilateral(x: Array, sigma: float, sigma_range: float, r: int) -> Array:
    padded, total, sums = np.pad(x, r, "symmetric"), np.zeros_like(x), np.zeros_like(x)
    for a, b in np.ndindex(2 * r + 1, 2 * r + 1):
        other = padded[a : a + x.shape[0], b : b + x.shape[1]]
        weight = np.exp((other - x) ** 2 * (-0.5 / sigma_range**2) - ((a - r) ** 2 + (b - r) ** 2) / (2 * sigma**2))
        total += weight
        sums += weight * other
    return sums / total


def matched(x: Array, template: Array) -> Array:
    r, pattern = len(template) // 2, template - template.mean()
    variance = ndimage.uniform_filter(x * x, len(template)) - ndimage.uniform_filter(x, len(template)) ** 2
    return (ndimage.correlate(x, pattern) / np.sqrt(variance * (pattern.size * np.sum(pattern**2))))[r:-r, r:-r]


def otsu(x: Array) -> float:
    counts, edges = np.histogram(x, 256)
    centres = (edges[1:] + edges[:-1]) / 2
    below, moment = np.cumsum(counts / x.size), np.cumsum(counts / x.size * centres)
    return float(centres[np.argmax((moment[-1] * below - moment)[:-1] ** 2 / (below * (1 - below))[:-1])])


def equalised(x: Array) -> Array:
    bins = np.minimum(((x - x.min()) * 256 / (x.max() - x.min())).astype(np.intp), 255)
    return (np.cumsum(np.bincount(bins.ravel())) * 255 / x.size).astype(x.dtype)[bins]


def kept_regions(mask: Array, choose: Callable[[Array], Array]) -> Array:
    labels = ndimage.label(mask, np.ones((3, 3)))[0]
    chosen = choose(labels)
    chosen[0] = False
    return chosen[labels]


def edges(x: Array, sigma: float, low: float, high: float) -> Array:
    blurred = ndimage.gaussian_filter(x, sigma, truncate=3)
    down, across = ndimage.sobel(blurred, 0), ndimage.sobel(blurred, 1)
    strength = np.sqrt(down**2 + across**2)
    steep, rising = np.abs(down) > np.abs(across), down * across < 0
    t = np.minimum(np.abs(down), np.abs(across)) / np.maximum(np.abs(down), np.abs(across))
    ridge = strength >= low
    for way in (1, -1):
        below, left, right = np.roll(strength, -way, 0), np.roll(strength, way, 1), np.roll(strength, -way, 1)
        corner = np.roll(np.where(np.roll(rising, way, 0), left, right), -way, 0)
        ridge &= strength >= (1 - t) * np.where(steep, below, np.where(rising, left, right)) + t * corner
    ridge[[0, -1], :] = ridge[:, [0, -1]] = False
    return kept_regions(ridge, lambda labels: np.bincount(labels[strength >= high], minlength=labels.max() + 1) > 0)


def region_table(labels: Array) -> tuple[Array, Array, list[tuple[slice, ...]]]:
    area = np.bincount(labels.ravel())[1:]
    sums = [np.bincount(labels.ravel(), place.ravel())[1:] for place in np.indices(labels.shape)]
    return area, np.stack(sums, 1) / area[:, None], ndimage.find_objects(labels)


def projected(x: Array, homography: Array) -> Array:
    i, j = np.ogrid[: x.shape[0], : x.shape[1]]
    row, column, depth = (a * i + c + b * j for a, b, c in homography)
    return ndimage.map_coordinates(x, [row / depth, column / depth], order=1, mode="grid-constant")


def lanczos_halved(x: Array) -> Array:
    """Halves both extents by sparse matrices of weights."""
    for _ in range(2):
        n, offsets = len(x), np.arange(-5, 7)
        places = 2 * np.arange(n // 2)[:, None] + offsets
        w = np.sinc((offsets - 0.5) / 2) * np.sinc((offsets - 0.5) / 6) * ((places >= 0) & (places < n))
        w = (w / w.sum(1, keepdims=True)).astype(x.dtype)
        x = (scipy_sparse.csr_array((w.ravel(), places.clip(0, n - 1).ravel(), np.arange(0, w.size + 1, 12)), (n // 2, n)) @ x).T
    return own(x)


def db2(x: Array, axes: tuple[int, ...], low_pass: Array = DB2) -> Array:
    a, b, c, d = low_pass.astype(x.dtype)
    for axis in axes:
        x = np.moveaxis(x, axis, 0)
        even, odd = x[::2], x[1::2]
        before, after = np.roll(odd, 1, 0), np.roll(even, -1, 0)
        x = np.moveaxis(np.concatenate([a * before + b * even + c * odd + d * after, d * before - c * even + b * odd - a * after]), 0, axis)
    return x


def inverse_db2(x: Array, axes: tuple[int, ...], low_pass: Array = DB2) -> Array:
    a, b, c, d = low_pass.astype(x.dtype)
    for axis in axes:
        smooth, detail = np.split(np.moveaxis(x, axis, 0), 2)
        x = np.empty_like(x)
        np.moveaxis(x, axis, 0)[::2] = b * smooth - c * detail + np.roll(d * smooth - a * detail, 1, 0)
        np.moveaxis(x, axis, 0)[1::2] = c * smooth + b * detail + np.roll(a * smooth + d * detail, -1, 0)
    return x


def quarters(x: Array) -> list[Array]:
    return [own(quarter) for half in np.split(x, 2) for quarter in np.split(half, 2, 1)]


TREES = {2: ["00", "11", "01", "10"], 3: ["000", "110", "101", "011"]}
MIXES = {
    2: np.kron(np.eye(2), [[1, 1], [1, -1]]) / np.sqrt(8),
    3: np.array([[1, -1, -1, -1], [1, -1, 1, 1], [1, 1, -1, 1], [1, 1, 1, -1]]) / 4,
}


def in_tree(step: Callable[..., Array], x: Array, tree: str, pair: Array) -> Array:
    for axis, choice in enumerate(tree):
        x = step(x, (axis,), pair[int(choice)])
    return x


def dual_tree(x: Array, pair: Array) -> Array:
    return np.tensordot(MIXES[x.ndim].astype(x.dtype), [in_tree(db2, x, tree, pair) for tree in TREES[x.ndim]], 1)


def inverse_dual_tree(bands: list[Array], pair: Array) -> Array:
    parts = np.tensordot(MIXES[3].T.astype(pair.dtype), bands, 1)
    return sum(in_tree(inverse_db2, part, tree, pair) for part, tree in zip(parts, TREES[3]))
