"""Builds a long report by appending to a string."""

from harness import benchmark


def report(rows: int) -> int:
    text = ""
    for k in range(rows):
        text += "frame " + str(k) + ": "
        if k % 3 == 0:
            text = text + "kept"
        else:
            text = text + "dropped"
        text += "; "
    return len(text)


benchmark(lambda: report(50000))
