"""Grows a list one item at a time."""

from harness import benchmark, random_source


def work(count: int) -> int:
    draw = random_source()
    kept = []
    for k in range(count):
        if draw(4) != 0:
            kept.append("image" + str(k))
    return sum(len(name) for name in kept)


benchmark(lambda: work(20000))
