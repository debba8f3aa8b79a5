"""Dispatches events by name to handlers that share an object, and catches errors."""

from harness import benchmark, random_source


class State:
    gain = 1
    log = 0


def work(count: int) -> int:
    draw = random_source()
    state = State()

    def scale() -> None:
        state.gain = state.gain * 3 % 17

    def lift() -> None:
        state.gain += 2

    def record() -> None:
        state.log += state.gain

    handlers = [scale, lift, record]
    events = ["scale", "raise", "record", "unknown"]
    for k in range(1, count + 1):
        event = events[draw(4)]
        try:
            match event:
                case "scale":
                    handlers[0]()
                case "raise":
                    handlers[1]()
                case "record":
                    handlers[2]()
                case _:
                    if k % 16 == 0:
                        raise ValueError("no handler for " + event)
        except ValueError as error:
            state.log += len(str(error))
    return state.log


benchmark(lambda: work(100000))
