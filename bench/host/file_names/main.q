% Formats file names and labels.

import "../harness.q"

function total = names(count)
    total = 0
    for k = 0..count-1
        name = sprintf("%s/slice_%05d_%.2f.tif", "stack", k, k / 4)
        label = $"slice {k} of {count}"
        total += numel(name) + numel(label)
    end
end

benchmark(() -> names(30000))
