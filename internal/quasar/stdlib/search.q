% Searching

% A mat[int] with a row of coordinates for each element that is not zero, in row-major order.
function y = find(x)
    if isscalar(x)
        x = [x]
    endif
    dims = size(x)
    y = mat[int](nnz(x), numel(dims))
    if numel(dims) > 3
        positions = find(reshape(x, numel(x)))
        for n = 0..size(y, 0)-1
            y[n, :] = ind2pos(dims, positions[n, 1])
        end
    elseif !isempty(y)
        % Each element is written to the next row, which only a match moves on from. That needs no branch.
        n = 0
        last = size(y, 0) - 1
        for i = 0..size(x, 0)-1
            for j = 0..size(x, 1)-1
                for k = 0..size(x, 2)-1
                    if n <= last
                        y[n, 0] = i
                        y[n, 1] = j
                        if numel(dims) == 3
                            y[n, 2] = k
                        endif
                    endif
                    n += x[i, j, k] != 0
                end
            end
        end
    endif
end

% The number of elements that are not zero.
function n : int = nnz(x)
    n = sum(int(x != 0))
end

% The row-major position of the first least element, skipping NaN.
function position = find_index_min(x)
    position = __position_of_best(x, (a, b) -> a < b, "find_index_min")
end

% The row-major position of the first greatest element, skipping NaN.
function position = find_index_max(x)
    position = __position_of_best(x, (a, b) -> a > b, "find_index_max")
end

function position : int = __position_of_best(x, beats, name : string)
    if isempty(x)
        error(name, ": the array is empty")
    elseif isscalar(x)
        x = [x]
    endif
    position = 0
    while position < numel(x) && isnan(x[position])
        position += 1
    end
    position = mod(position, numel(x))
    best = x[position]
    for i = 0..numel(x)-1
        if beats(x[i], best)
            best = x[i]
            position = i
        endif
    end
end

% The least elements along dimension d, skipping NaN.
function y = amin(x : cube{:}, d : int)
    y = __reduce(x, d, 0 / 0, min)
end

% The greatest elements along dimension d, skipping NaN.
function y = amax(x : cube{:}, d : int)
    y = __reduce(x, d, 0 / 0, max)
end

% The indices of the first least elements along dimension d, as ints.
function y = argmin(x : cube, d : int)
    y = __first_match(x, amin(x, d), d)
end

% The indices of the first greatest elements along dimension d, as ints.
function y = argmax(x : cube, d : int)
    y = __first_match(x, amax(x, d), d)
end

% A line without a match gives 0.
function y = __first_match(x, wanted, d : int)
    n = size(x, d)
    y = int(amin(__oriented(0..n-1, min(d, 2)) + n * (x != wanted), d))
    y = y .* (y < n)
end

% A vec of the different elements of x, ascending. NaN comes last, and once.
function y = unique[T](x : cube{:}[T])
    y = sort(reshape(x, numel(x)))
    count = min(numel(y), 1)
    for i = 1..numel(y)-1
        item = y[i]
        previous = y[count - 1]
        y[count] = item
        count += item != previous && !isnan(previous)
    end
    y = y[0..count-1]
end

% For each element of x, how many elements of the ascending vec v are below it, as an int.
function y = searchsorted(v, x)
    if isscalar(x)
        y = __count_below(v, x, __halvings(numel(v)))
    else
        y = cube[int](size(x))
        rounds = __halvings(numel(v))
        for i = 0..numel(x)-1
            y[i] = __count_below(v, x[i], rounds)
        end
    endif
end

function rounds : int = __halvings(n : int)
    rounds = 0
    while shr(n, rounds) > 0
        rounds += 1
    end
end

% A bisection with the same steps for every x, so that many run side by side.
function count : int = __count_below(v, x, rounds : int)
    count = 0
    for r = 1..rounds
        more = min(count + shl(1, rounds - r), numel(v))
        count = v[clamp(more - 1, numel(v) - 1)] < x ? more : count
    end
end
