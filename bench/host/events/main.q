% Dispatches events by name to handlers that share an object, and catches errors.

import "../harness.q"

function total = work(count)
    draw = random_source()
    state = object()
    state.gain = 1
    state.log = 0
    handlers = `() -> state.gain = mod(state.gain * 3, 17), () -> state.gain += 2, () -> state.log += state.gain'
    events = `"scale", "raise", "record", "unknown"'
    for k = 1..count
        event = events[draw(4)]
        try
            match event with
            | "scale" -> handlers[0]()
            | "raise" -> handlers[1]()
            | "record" -> handlers[2]()
            | _ ->
                if mod(k, 16) == 0
                    error("no handler for ", event)
                endif
            end
        catch message
            state.log += numel(message)
        end
    end
    total = state.log
end

benchmark(() -> work(100000))
