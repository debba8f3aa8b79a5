"""Splits text into words, a character at a time."""

from harness import benchmark, random_source


def tokenise(text: str) -> int:
    score, word = 0, ""
    for c in text:
        if "a" <= c <= "z":
            word += c
        else:
            if word == "sigma":
                score += 100
            score += len(word)
            word = ""
    return score


words = ["sigma", "radius", "gain", "café", "threshold", "x"]
draw = random_source()
source = "".join(words[draw(6)] + " " for _ in range(30000))
benchmark(lambda: tokenise(source))
