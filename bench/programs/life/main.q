% Twenty generations of Conway's game of life on an 800x1000 torus of uint8 cells.

import "../harness.q"

function [] = __kernel__ generation(next : mat[uint8], board : mat[uint8]'circular, pos : ivec2)
    alive = 0
    for dy = -1..1
        for dx = -1..1
            alive += board[pos + [dy,dx]]
        end
    end
    next[pos] = alive == 3 || (alive == 4 && board[pos] == 1)
end

function board = life(start, generations)
    board = start
    for g = 1..generations
        next = mat[uint8](size(board))
        parallel_do(size(board), next, board, generation)
        board = next
    end
end

start = mat[uint8](800, 1000)
start[:,:] = noise(size(start), 1) < 0.375
benchmark(() -> life(start, 20))
