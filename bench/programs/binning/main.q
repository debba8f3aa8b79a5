% Averages 4x4 pixels of a 3000x4000 frame of 16-bit counts, after subtracting a dark frame.

import "../harness.q"

function y = bin_pixels(frame, dark, side)
    y = zeros(size(frame) / side)
    for i = 0..size(frame,0)-1
        for j = 0..size(frame,1)-1
            y[floor(i/side), floor(j/side)] += max(frame[i,j] - dark[i,j], 0) / side^2
        end
    end
end

frame = mat[uint16](3000, 4000)
dark = mat[uint16](3000, 4000)
frame[:,:] = 4096 * noise([3000,4000], 1)
dark[:,:] = 1024 * noise([3000,4000], 2)
benchmark(() -> bin_pixels(frame, dark, 4))
