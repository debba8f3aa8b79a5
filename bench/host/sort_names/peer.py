"""Sorts a list of strings by merging."""

from harness import benchmark, random_source


def merge_sort(items: list[str]) -> list[str]:
    n = len(items)
    if n <= 1:
        return items
    half = n // 2
    left, right = merge_sort(items[:half]), merge_sort(items[half:])
    merged = [""] * n
    i = j = 0
    for k in range(n):
        if j == n - half or i < half and left[i] <= right[j]:
            merged[k] = left[i]
            i += 1
        else:
            merged[k] = right[j]
            j += 1
    return merged


def work(items: list[str]) -> int:
    return sum(k % 7 * len(name) for k, name in enumerate(merge_sort(items)))


draw = random_source()
names = ["cell" + str(draw(50000)) for _ in range(10000)]
benchmark(lambda: work(names))
