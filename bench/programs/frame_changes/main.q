% The total change at each pixel of 24 frames of 600x600, which lie along the last dimension.

import "../harness.q"

function y = changes(frames)
    y = zeros(size(frames, 0..1))
    for k = 1..size(frames,2)-1
        y = y + abs(frames[:,:,k] - frames[:,:,k-1])
    end
end

frames = noise([600,600,24], 1)
benchmark(() -> changes(frames))
