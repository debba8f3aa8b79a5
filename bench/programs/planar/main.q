% Turns an interleaved 2160x3840x3 uint8 frame into three planes of values in [-1,1].

import "../harness.q"

frame = cube[uint8](2160, 3840, 3)
frame[:,:,:] = 256 * noise(size(frame), 1)
benchmark(() -> shuffledims(float(frame) / 127.5 - 1, [2,0,1]))
