% Changes the primaries of a 2160x3840 frame: reshaped to pixels by 3, times a 3x3 matrix, and back.

import "../harness.q"

function y = transform(x, matrix)
    [M,N,K] = size(x)
    y = reshape(reshape(x, [M*N,K]) * transpose(matrix), [M,N,K])
end

frame = noise([2160,3840,3], 2)
to_wide_gamut = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
benchmark(() -> transform(frame, to_wide_gamut))
