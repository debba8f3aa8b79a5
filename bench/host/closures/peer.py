"""Composes chains of closures and calls them."""

from collections.abc import Callable

from harness import benchmark, random_source

Stage = Callable[[int], int]


def compose(f: Stage, g: Stage) -> Stage:
    return lambda x: g(f(x))


def shift(by: int) -> Stage:
    return lambda x: x + by


def wrap(limit: int) -> Stage:
    return lambda x: 3 * x % limit


def work(count: int) -> int:
    draw = random_source()
    total = 0
    for k in range(1, count + 1):
        chain = shift(k)
        for stage in range(draw(8) + 1):
            chain = compose(chain, shift(stage) if draw(2) == 0 else wrap(101))
        for x in range(5):
            total += chain(x)
    return total


benchmark(lambda: work(5000))
