"""Builds and evaluates a formula that is held in nested lists."""

from collections.abc import Callable
from typing import Any

from harness import benchmark, random_source


def grow(depth: int, draw: Callable[[int], int]) -> list[Any]:
    if depth == 0:
        return ["number", draw(10)]
    return [["add", "sub", "max"][draw(3)], grow(depth - 1, draw), grow(depth - 1, draw)]


def evaluate(tree: list[Any]) -> int:
    match tree[0]:
        case "number":
            return tree[1]
        case "add":
            return evaluate(tree[1]) + evaluate(tree[2])
        case "sub":
            return evaluate(tree[1]) - evaluate(tree[2])
        case _:
            return max(evaluate(tree[1]), evaluate(tree[2]))


def work() -> int:
    tree = grow(13, random_source())
    return sum(evaluate(tree) for _ in range(8))


benchmark(work)
