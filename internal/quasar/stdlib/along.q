% Reductions and searching
%
% Integer elements are widened to scalar first. An array of more than three dimensions is folded
% into three, with the chosen one in the middle. Compiled code has faster ways for __reduce and
% __scan, and takes their start to mean a sum or a product.

% Running sums along dimension d; by default along each row, or down a column.
function y = cumsum(x, d : int = __running_dimension(x))
    y = __scan(__widened(x), d, 0, (a, b) -> a + b)
end

% Running products along dimension d; by default along each row, or down a column.
function y = cumprod(x, d : int = __running_dimension(x))
    y = __scan(__widened(x), d, 1, (a, b) -> a * b)
end

% The variance of all elements, or along dimension d, dividing by one less than their number.
function y = var(x, d : int)
    y = sum(__energy(x - mean(x, d)), d) / max(size(x, d) - 1, 1)
end

function y = var(x)
    y = sum(__energy(x - mean(x))) / max(numel(x) - 1, 1)
end

% The standard deviation of all elements, or along dimension d: the square root of var.
function y = std(x, d : int)
    y = sqrt(var(x, d))
end

function y = std(x)
    y = sqrt(var(x))
end

function y = __sum_along(x, d : int)
    y = __reduce(__widened(x), d, 0, (a, b) -> a + b)
end

function y = __prod_along(x, d : int)
    y = __reduce(__widened(x), d, 1, (a, b) -> a * b)
end

function y = __mean_along(x, d : int)
    y = __sum_along(x, d) / size(x, d)
end

function d = __running_dimension(x)
    d = size(x, 1) == 1 && ndims(x) == 2 ? 0 : 1
end

% The annotations convert, and copy only if they must.
function y = __widened(x : cube{:})
    y = x
end

function y = __widened(x : cube{:}[cscalar])
    y = x
end

function y = __widened(x : scalar)
    y = [x]
end

function y = __folded(x, d : int)
    __require_dimension(d)
    y = reshape(x, prod(size(x, 0..d-1)), size(x, d), prod(size(x, d+1..ndims(x))))
end

function y = __scan[T](x : cube{:}[T], d : int, start, combine)
    [M, N, K] = size(x)
    if ndims(x) > 3 || d < 0 || d > 1
        y = __scan_rows(__folded(x, d), start, combine)
        y = reshape(y, size(x))
    elseif d == 1
        y = __scan_rows(x, start, combine)
    else
        first : T = start
        y = combine(first, x)
        for i = 1..M-1
            for j = 0..N-1
                for k = 0..K-1
                    y[i, j, k] = combine(y[i-1, j, k], x[i, j, k])
                end
            end
        end
    endif
end

function y = __scan_rows[T](x : cube[T], start, combine)
    [M, N, K] = size(x)
    y = cube[T](size(x))
    for i = 0..M-1
        for k = 0..K-1
            total : T = start
            for j = 0..N-1
                total = combine(total, x[i, j, k])
                y[i, j, k] = total
            end
        end
    end
end

function y = __reduce[T](x : cube{:}[T], d : int, start, combine)
    [M, N, K] = size(x)
    if ndims(x) > 3 || d < 0 || d > 2
        y = __reduce_rows(__folded(x, d), start, combine)
        dims = size(x, 0..max(d, ndims(x)))
        dims[d] = 1
        y = reshape(y, dims)
    elseif d == 0
        y = cube[T](1, N, K) + start
        for i = 0..M-1
            for j = 0..N-1
                for k = 0..K-1
                    y[0, j, k] = combine(y[0, j, k], x[i, j, k])
                end
            end
        end
    elseif d == 1
        y = __reduce_rows(x, start, combine)
    else
        y = mat[T](M, N)
        for i = 0..M-1
            for j = 0..N-1
                total : T = start
                for k = 0..K-1
                    total = combine(total, x[i, j, k])
                end
                y[i, j] = total
            end
        end
    endif
end

function y = __reduce_rows[T](x : cube[T], start, combine)
    [M, N, K] = size(x)
    y = cube[T](M, 1, K)
    for i = 0..M-1
        for k = 0..K-1
            total : T = start
            for j = 0..N-1
                total = combine(total, x[i, j, k])
            end
            y[i, 0, k] = total
        end
    end
end
