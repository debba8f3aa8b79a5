% The area, total and peak of each of 500 labelled regions in a 2000x2000 image.

import "../harness.q"

function measures = measure(labels, x)
    measures = zeros(500, 3)
    for i = 0..size(x,0)-1
        for j = 0..size(x,1)-1
            k = int(labels[i,j])
            measures[k,0] += 1
            measures[k,1] += x[i,j]
            measures[k,2] = max(measures[k,2], x[i,j])
        end
    end
end

img = noise([2000,2000], 1)
labels = floor(500 * noise([2000,2000], 2))
benchmark(() -> measure(labels, img))
