% Corrects twenty 1000x1000 frames of 16 bits for their dark level and their gain.

import "../harness.q"

function y = correct(frames, dark, gain)
    y = cube[uint16](size(frames))
    for k = 0..size(frames,0)-1
        y[k,:,:] = clamp((squeeze(frames[k,:,:]) - dark) ./ gain, 65535)
    end
end

frames = cube[uint16](20, 1000, 1000)
frames[:,:,:] = 4096 * noise([20,1000,1000], 1)
dark = 128 * noise([1000,1000], 2)
gain = 0.5 + noise([1000,1000], 3)
benchmark(() -> correct(frames, dark, gain))
