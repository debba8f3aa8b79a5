% Cosine transforms
%
% Short lines are multiplied by the basis. Long ones take Makhoul's way: an FFT of the even samples
% followed by the odd ones backwards, and a turn of each result.

% The orthonormal DCT-II along dimension d; by default of each row, or of a column.
function y = dct(x : cube, d : int = __running_dimension(x))
    y = __along_rows(x, d, __cosine_rows)
end

% The inverse of dct.
function y = idct(x : cube, d : int = __running_dimension(x))
    y = __along_rows(x, d, __inverse_cosine_rows)
end

% The two-dimensional DCT of each channel, as in JPEG.
function y = dct2(x : cube)
    [M, N, K] = size(x)
    if min(M, N) <= 16
        y = dct(dct(x, 1), 0)
    else
        spectrum = fft2(__reordered(x, __evens_first, true))
        down = __cosine_turns(M, -1, 0.5)
        across = __cosine_turns(N, -1, 1)
        y = zeros(M, N, K)
        for u = 0..M-1
            for v = 0..N-1
                for k = 0..K-1
                    y[u, v, k] = real(across[v] * (down[u] * spectrum[u, v, k] + conj(down[u]) * spectrum[periodize(-u, M), v, k]))
                end
            end
        end
    endif
end

% The inverse of dct2.
function y = idct2(x : cube)
    [M, N, K] = size(x)
    if min(M, N) <= 16
        y = idct(idct(x, 1), 0)
    else
        down = __cosine_turns(M, 1, 0.5 * M)
        across = __cosine_turns(N, 1, N)
        spectrum = czeros(M, N, K)
        for u = 0..M-1
            opposite = periodize(-u, M)
            for v = 0..N-1
                for k = 0..K-1
                    spectrum[u, v, k] = across[v] * (down[u] * x[u, v, k] + conj(down[opposite]) * x[opposite, v, k])
                end
            end
        end
        y = __reordered(real(ifft2(spectrum)), __evens_back, true)
    endif
end

function y = __along_rows(x, d : int, transform)
    __require_dimension(d)
    if size(x, d) <= 1
        y = copy(x)
    elseif d == 0
        y = shuffledims(transform(shuffledims(x, [1, 0, 2])), [1, 0, 2])
    elseif d == 1
        y = transform(x)
    else
        y = shuffledims(transform(shuffledims(x, [0, 2, 1])), [0, 2, 1])
    endif
end

function y = __cosine_rows(x)
    if size(x, 1) <= 16
        y = __times_basis(x, __cosine_basis(size(x, 1)))
    else
        y = real(fft1(__reordered(x, __evens_first, false)) .* __cosine_turns(size(x, 1), -1, 1))
    endif
end

function y = __inverse_cosine_rows(x)
    if size(x, 1) <= 16
        y = __times_basis(x, transpose(__cosine_basis(size(x, 1))))
    else
        y = __reordered(real(ifft1(x .* __cosine_turns(size(x, 1), 1, size(x, 1)))), __evens_back, false)
    endif
end

function from : int = __evens_first(j : int, N : int)
    from = clamp(2 * j < N ? 2 * j : 2 * (N - j) - 1, N - 1)
end

function from : int = __evens_back(j : int, N : int)
    from = clamp(and(j, 1) == 0 ? shr(j, 1) : N - 1 - shr(j, 1), N - 1)
end

function y = __reordered(x, origin, rows_too : int)
    [M, N, K] = size(x)
    y = zeros(M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                y[i, j, k] = x[rows_too ? origin(i, M) : i, origin(j, N), k]
            end
        end
    end
end

function y = __cosine_turns(N : int, way : scalar, gain : scalar)
    y = czeros(N)
    for u = 0..N-1
        phase = way * pi * u / (2 * N)
        y[u] = gain * sqrt((u > 0 ? 2 : 1) / N) * complex(cos(phase), sin(phase))
    end
end

function y = __cosine_basis(N : int)
    y = zeros(N, N)
    for j = 0..N-1
        for u = 0..N-1
            y[j, u] = sqrt((u > 0 ? 2 : 1) / N) * cos(pi * mod((2 * j + 1) * u, 4 * N) / (2 * N))
        end
    end
end

function y = __times_basis(x, basis)
    [M, N, K] = size(x)
    y = zeros(M, N, K)
    for i = 0..M-1
        for u = 0..N-1
            for k = 0..K-1
                total = 0.0
                for j = 0..N-1
                    total += x[i, j, k] * basis[j, u]
                end
                y[i, u, k] = total
            end
        end
    end
end
