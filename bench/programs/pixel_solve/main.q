% Solves a symmetric 3x3 system at each pixel of a 1080x1920 image, in a host loop with small functions.

import "../harness.q"

function c = cross(a, b)
    c = [a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]]
end

function x = solve(A, b)
    adjugate = [cross(A[1,:], A[2,:]), cross(A[2,:], A[0,:]), cross(A[0,:], A[1,:])]
    x = b * adjugate / dotprod(A[0,:], adjugate[0,:])
end

function y = solve_pixels(guide, target, epsilon)
    y = zeros(size(guide))
    for i = 0..size(guide, 0)-1
        for j = 0..size(guide, 1)-1
            r = guide[i,j,0]
            g = guide[i,j,1]
            b = guide[i,j,2]
            A = [[r*r, r*g, r*b], [r*g, g*g, g*b], [r*b, g*b, b*b]] + epsilon * eye(3)
            y[i,j,:] = solve(A, target[i,j,:])
        end
    end
end

guide = noise([1080,1920,3], 1)
target = noise([1080,1920,3], 2)
benchmark(() -> solve_pixels(guide, target, 0.25))
