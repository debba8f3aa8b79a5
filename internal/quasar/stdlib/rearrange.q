% Rearranging arrays
%
% Up to three dimensions have loops of their own. More go through __gather. Compiled code mostly
% makes views in place of these copies.

% Swaps rows and columns: a vec becomes a column, and a column a vec.
function y = transpose[T](x : mat[T])
    [M, N] = size(x)
    y = mat[T](N, M)
    for i = 0..N-1
        for j = 0..M-1
            y[i, j] = x[j, i]
        end
    end
end

function y = transpose(x)
    if !isscalar(x)
        error("transpose needs a vec or a mat, but got a ", type(x), "; shuffledims permutes more dimensions")
    endif
    y = x
end

% The complex conjugate of the transpose.
function y = herm_transpose(x)
    y = conj(transpose(x))
end

% Tiles x, counts[d] times along dimension d.
function y = repmat[T](x : cube{:}[T], counts)
    if numel(counts) < 2 || min(counts) < 0
        error("repmat needs two or more counts that are not negative, but got ", counts)
    endif
    if ndims(x) > 3 || numel(counts) > 3
        rank = max(ndims(x), numel(counts))
        dims = size(x, 0..rank-1)
        y = __gather(x, dims .* __padded(counts, rank, 1), p -> mod(p, dims))
    else
        y = __tiled(x, counts[0], counts[1], numel(counts) > 2 ? counts[numel(counts) - 1] : 1)
    endif
end

function y = __tiled[T](x : cube[T], down : int, across : int, deep : int)
    [M, N, K] = size(x)
    y = cube[T](down * M, across * N, deep * K)
    for a = 0..down-1
        for b = 0..across-1
            for i = 0..M-1
                for j = 0..N-1
                    for c = 0..deep-1
                        for k = 0..K-1
                            y[a*M + i, b*N + j, c*K + k] = x[i, j, k]
                        end
                    end
                end
            end
        end
    end
end

function y = repmat(x, counts)
    y = repmat(reshape(x, [1]), counts)
end

% Permutes dimensions: extent d of the result is extent order[d] of x.
function y = shuffledims[T](x : cube{:}[T], order : vec)
    rank = numel(order)
    if rank < max(ndims(x), 2) || any(sort(order) != 0..rank-1)
        error("shuffledims needs each dimension of a ", type(x), " once, counted from 0, but got ", order)
    endif
    if rank > 3
        inverse = zeros(rank)
        inverse[order] = 0..rank-1
        y = __gather(x, size(x, order), p -> p[inverse])
    else
        y = cube[T](size(x, order))
        steps = ivec(3)
        steps[2] = 1
        steps[1] = size(x, 2)
        steps[0] = size(x, 1) * size(x, 2)
        down = steps[order[0]]
        across = steps[order[1]]
        deep = rank > 2 ? steps[order[2]] : 0
        for i = 0..size(y, 0)-1
            for j = 0..size(y, 1)-1
                for k = 0..size(y, 2)-1
                    y[i, j, k] = x[i*down + j*across + k*deep]
                end
            end
        end
    endif
end

% Moves the element at p to p + shift, wrapping around. One number shifts along the first dimension that is not 1.
function y = circshift[T](x : cube{:}[T], shift)
    rank = max(ndims(x), 3)
    by = __padded(shift, max(rank, numel(shift)), 0)
    if numel(shift) == 1 && size(x, 0) == 1
        % A shift along an extent of 1 does nothing, so it is handed on.
        for d = 1..rank-1
            by[d] = size(x, d - 1) == 1 ? by[d - 1] : 0
        end
    endif
    if rank > 3
        y = __gather(x, size(x), p -> periodize(p - by[0..rank-1], size(x)))
    else
        y = __shifted(x, by[0], by[1], by[2])
    endif
end

function y = __shifted[T](x : cube[T], down : int, across : int, deep : int)
    [M, N, K] = size(x)
    y = cube[T](M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                y[i, j, k] = x[periodize(i - down, M), periodize(j - across, N), periodize(k - deep, K)]
            end
        end
    end
end

% Joins arrays along dimension 0.
function y = vertcat(...parts)
    y = __join(parts, 0, "vertcat")
end

% Joins arrays along dimension 1.
function y = horzcat(...parts)
    y = __join(parts, 1, "horzcat")
end

% Joins arrays along dimension d, as cat(2, red, green, blue) does.
function y = cat(d : int, ...parts)
    __require_dimension(d)
    y = __join(parts, d, "cat")
end

% Empty parts are skipped, so that a loop can grow an array from [].
function y = __join(parts, d : int, name : string)
    y = []
    for part = parts
        if !(isreal(part) || iscomplex(part) || type(part, "cell"))
            if !isempty(part)
                error(name, " joins arrays and cell arrays, but got a value of type ", type(part), ": add an item to a list with horzcat(list, `item'), and join strings with +")
            endif
        elseif isempty(y)
            y = reshape(part, size(part))
        elseif !isempty(part)
            y = __join_two(y, reshape(part, size(part)), d, name)
        endif
    end
end

function y = __join_two(a, b, d : int, name : string)
    every = 0..max(max(ndims(a), ndims(b)), max(d + 1, 2))-1
    if any((size(a, every) != size(b, every)) .* (every != d))
        error(name, " cannot join arrays of size ", size(a), " and ", size(b))
    endif
    dims = size(a, every)
    dims[d] += size(b, d)
    % Seen as this many rows, every join puts a row of b after each row of a.
    rows = d == 0 ? 1 : prod(size(a, 0..max(d - 1, 0)))
    left = prod(size(a, d..numel(every)-1))
    right = prod(size(b, d..numel(every)-1))
    y = __zeros_for(a, b, rows, left + right)
    y[:, 0..left-1] = reshape(a, rows, left)
    y[:, left..left+right-1] = reshape(b, rows, right)
    y = reshape(y, dims)
end

% Zeros of a type that holds the elements of both a and b.
function y = __zeros_for[T, U](a : cube{:}[T], b : cube{:}[U], rows : int, columns : int)
    if T == U
        y = mat[T](rows, columns)
    elseif iscomplex(a) || iscomplex(b)
        y = czeros(rows, columns)
    elseif isreal(a) && isreal(b)
        y = zeros(rows, columns)
    else
        y = cell(rows, columns)
    endif
end

% The numbers of v as ints, followed by filler up to the given length.
function y = __padded(v, length : int, filler : int)
    y = ivec(length)
    y[:] = filler
    y[0..numel(v)-1] = v
end

% An array of size dims that holds x[origin(p)] at each p.
function y = __gather[T](x : cube{:}[T], dims, origin)
    y = cube[T](dims)
    for i = 0..numel(y)-1
        p = origin(ind2pos(dims, i))
        y[i] = x[pos2ind(size(x, 0..numel(p)-1), p)]
    end
end
