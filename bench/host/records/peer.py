"""Makes records, and filters and updates them."""

from harness import benchmark, random_source


class Record:
    name: str
    area: int
    kind: str
    visits: int


def work(count: int) -> int:
    draw = random_source()
    records = []
    for _ in range(count):
        r = Record()
        r.name = "particle"
        r.area = draw(100)
        r.kind = "round" if draw(2) == 0 else "long"
        r.visits = 0
        records.append(r)
    total = 0
    for step in range(1, 6):
        for r in records:
            if r.kind == "round" and r.area > 10 * step:
                r.visits += 1
                total += r.area * r.visits
    return total


benchmark(lambda: work(20000))
