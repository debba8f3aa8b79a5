% Cosine transforms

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
    y = dct(dct(x, 1), 0)
end

% The inverse of dct2.
function y = idct2(x : cube)
    y = idct(idct(x, 1), 0)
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

% Makhoul's method: an FFT of the even samples followed by the odd ones backwards, and a turn of each result.
function y = __cosine_rows(x)
    [M, N, K] = size(x)
    if N <= 16
        y = __times_basis(x, __cosine_basis(N))
    else
        v = zeros(M, N, K)
        for i = 0..M-1
            for j = 0..N-1
                for k = 0..K-1
                    v[i, j, k] = x[i, clamp(2 * j < N ? 2 * j : 2 * (N - j) - 1, N - 1), k]
                end
            end
        end
        y = real(fft1(v) .* __cosine_turns(N, -1, 1))
    endif
end

function y = __inverse_cosine_rows(x)
    [M, N, K] = size(x)
    if N <= 16
        y = __times_basis(x, transpose(__cosine_basis(N)))
    else
        v = real(ifft1(x .* __cosine_turns(N, 1, N)))
        y = zeros(M, N, K)
        for i = 0..M-1
            for j = 0..N-1
                for k = 0..K-1
                    y[i, j, k] = v[i, clamp(and(j, 1) == 0 ? shr(j, 1) : N - 1 - shr(j, 1), N - 1), k]
                end
            end
        end
    endif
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
