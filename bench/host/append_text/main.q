% Builds a long report by appending to a string.

import "../harness.q"

function length = report(rows)
    text = ""
    for k = 0..rows-1
        text += "frame " + k + ": "
        if mod(k, 3) == 0
            text = text + "kept"
        else
            text = text + "dropped"
        endif
        text += "; "
    end
    length = numel(text)
end

benchmark(() -> report(50000))
