% Bilinear enlargement of a 675x1200x3 image to 1080x1920x3, as a loop nest.

import "../harness.q"

function y = resize(x, rows, columns)
    [M,N,K] = size(x)
    y = zeros(rows, columns, K)
    for i = 0..rows-1
        for j = 0..columns-1
            u = i * (M / rows)
            v = j * (N / columns)
            i0 = floor(u)
            j0 = floor(v)
            i1 = min(i0 + 1, M - 1)
            j1 = min(j0 + 1, N - 1)
            for c = 0..K-1
                top = x[i0,j0,c] + (v - j0) * (x[i0,j1,c] - x[i0,j0,c])
                bottom = x[i1,j0,c] + (v - j0) * (x[i1,j1,c] - x[i1,j0,c])
                y[i,j,c] = top + (u - i0) * (bottom - top)
            end
        end
    end
end

img = noise([675,1200,3], 1)
benchmark(() -> resize(img, 1080, 1920))
