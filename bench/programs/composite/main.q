% Lays a uint8 RGBA overlay on a 2160x3840 uint8 RGB frame.

import "../harness.q"

function [] = __kernel__ over(y : cube[uint8], top : cube[uint8], below : cube[uint8], pos : ivec3)
    alpha = top[pos[0], pos[1], 3]
    y[pos] = shr(alpha * top[pos] + (256 - alpha) * below[pos] + 128, 8)
end

frame = cube[uint8](2160, 3840, 3)
frame[:,:,:] = 256 * noise(size(frame), 1)
overlay = cube[uint8](2160, 3840, 4)
overlay[:,:,:] = 256 * noise(size(overlay), 2)
blended = cube[uint8](size(frame))
benchmark(() -> (parallel_do(size(frame), blended, overlay, frame, over); blended))
