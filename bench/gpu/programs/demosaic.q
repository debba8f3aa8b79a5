% Bilinear demosaicing of an RGGB mosaic, which is zero outside.

import "../../programs/harness.q"

function [] = __kernel__ interpolate(rgb : cube, raw : mat'safe, pos : ivec2)
    own = raw[pos]
    sides = (raw[pos + [0,-1]] + raw[pos + [0,1]]) / 2
    ends = (raw[pos + [-1,0]] + raw[pos + [1,0]]) / 2
    corners = (raw[pos + [-1,-1]] + raw[pos + [-1,1]] + raw[pos + [1,-1]] + raw[pos + [1,1]]) / 4
    red_row = mod(pos[0], 2) == 0
    red_column = mod(pos[1], 2) == 0
    rgb[pos[0], pos[1], 0] = red_row ? (red_column ? own : sides) : (red_column ? ends : corners)
    rgb[pos[0], pos[1], 1] = red_row == red_column ? (sides + ends) / 2 : own
    rgb[pos[0], pos[1], 2] = red_row ? (red_column ? corners : ends) : (red_column ? sides : own)
end

function rgb = demosaic(raw)
    rgb = uninit(size(raw, 0), size(raw, 1), 3)
    parallel_do(size(raw), rgb, raw, interpolate)
end

function [] = main(n : int)
    raw = noise([n,n], 1)
    benchmark(() -> demosaic(raw))
end
