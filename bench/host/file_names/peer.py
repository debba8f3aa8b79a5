"""Formats file names and labels."""

from harness import benchmark


def names(count: int) -> int:
    total = 0
    for k in range(count):
        name = "%s/slice_%05d_%.2f.tif" % ("stack", k, k / 4)
        label = f"slice {k} of {count}"
        total += len(name) + len(label)
    return total


benchmark(lambda: names(30000))
