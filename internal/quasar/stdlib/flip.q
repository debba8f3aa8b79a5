% Rearranging arrays

% Reverses the order along dimension d; by default along each row, or down a column.
function y = flip[T](x : cube[T], d : int = __running_dimension(x))
    __require_dimension(d)
    [M, N, K] = size(x)
    y = cube[T](M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                y[i, j, k] = x[d == 0 ? M - 1 - i : i, d == 1 ? N - 1 - j : j, d == 2 ? K - 1 - k : k]
            end
        end
    end
end

function [] = __require_dimension(d : int)
    if d < 0
        error("dimensions count from 0, so there is no dimension ", d)
    endif
end

% Reverses the order of the rows.
function y = flipud[T](x : cube[T])
    y = flip(x, 0)
end

% Reverses the order of the columns.
function y = fliplr[T](x : cube[T])
    y = flip(x, 1)
end

% Turns an image anticlockwise by so many quarters.
function y = rot90[T](x : cube[T], quarters : int = 1)
    match periodize(quarters, 4) with
    | 0 -> y = copy(x)
    | 1 -> y = flip(shuffledims(x, [1, 0, 2]), 0)
    | 2 -> y = flip(flip(x, 0), 1)
    | _ -> y = flip(shuffledims(x, [1, 0, 2]), 1)
    end
end

% Moves the zero frequency to the centre, after fft1, fft2 or fft3 as the rank says.
function y = fftshift[T](x : cube[T], rank : int = 2)
    y = __half_turn(x, rank, 0)
end

% Undoes fftshift.
function y = ifftshift[T](x : cube[T], rank : int = 2)
    y = __half_turn(x, rank, 1)
end

% One dimension is the one that fft1 takes.
function y = __half_turn[T](x : cube[T], rank : int, back : int)
    [M, N, K] = size(x)
    if rank < 1 || rank > 3
        error("a spectrum has 1, 2 or 3 dimensions, not ", rank)
    endif
    y = __shifted(x, rank > 1 || N == 1 ? shr(M + back, 1) : 0, shr(N + back, 1), rank > 2 ? shr(K + back, 1) : 0)
end
