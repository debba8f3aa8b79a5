% Spreads the charge of two million particles over the four nearest points of a 256x256 grid.

import "../harness.q"

function [] = __kernel__ deposit(grid : mat, y : vec, x : vec, charge : vec, pos : int)
    i = int(y[pos])
    j = int(x[pos])
    fy = y[pos] - i
    fx = x[pos] - j
    grid[i,j] += charge[pos] * (1 - fy) * (1 - fx)
    grid[i,j+1] += charge[pos] * (1 - fy) * fx
    grid[i+1,j] += charge[pos] * fy * (1 - fx)
    grid[i+1,j+1] += charge[pos] * fy * fx
end

function grid = splat(y, x, charge)
    grid = zeros(256, 256)
    parallel_do(numel(charge), grid, y, x, charge, deposit)
end

y = 255 * noise([2000000], 1)
x = 255 * noise([2000000], 2)
charge = noise([2000000], 3) - 0.5
benchmark(() -> splat(y, x, charge))
