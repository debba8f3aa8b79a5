% Reductions and searching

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
        % Where matches are common, each element is written to the next row, which only a match moves on from. That needs no guess.
        common = 32.0 * size(y, 0) > numel(x)
        n = 0
        last = size(y, 0) - 1
        for i = 0..size(x, 0)-1
            for j = 0..size(x, 1)-1
                for k = 0..size(x, 2)-1
                    found = x[i, j, k] != 0
                    if or(common, found) && n <= last
                        y[n, 0] = i
                        y[n, 1] = j
                        if numel(dims) == 3
                            y[n, 2] = k
                        endif
                    endif
                    n += found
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
    position = __position_of_best(x, 1, "find_index_min")
end

% The row-major position of the first greatest element, skipping NaN.
function position = find_index_max(x)
    position = __position_of_best(x, -1, "find_index_max")
end

% Finds the best of each block, which needs no positions, and then searches the first block that holds the winner.
function position : int = __position_of_best[T](x : cube{:}[T], order : int, name : string)
    if isempty(x)
        error(name, ": the array is empty")
    endif
    shift = 11
    bests = vec[T](shr(numel(x) - 1, shift) + 1)
    for block = 0..numel(bests)-1
        first = shl(block, shift)
        bests[block] = __best_of(i -> x[i], first, min(first + shl(1, shift), numel(x)), order)
    end
    best = order > 0 ? min(bests) : max(bests)
    first = shl(__first_equal(i -> bests[i], 0, numel(bests), best), shift)
    position = __first_equal(i -> x[i], first, min(first + shl(1, shift), numel(x)), best)
end

function position : int = __position_of_best(x : scalar, order : int, name : string)
    position = 0
end

% The least of read(first) to read(stop - 1) if order is 1, and the greatest if it is -1.
function best = __best_of(read, first : int, stop : int, order : int)
    best = read(first)
    for i = first..stop-1
        best = order > 0 ? min(best, read(i)) : max(best, read(i))
    end
end

% The first i up to stop where read(i) is the wanted number; if there is none, first.
function position : int = __first_equal(read, first : int, stop : int, wanted)
    position = stop
    for i = first..stop-1
        position = min(position, read(i) == wanted ? i : stop)
    end
    position = position < stop ? position : first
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
function y = argmin[T](x : cube[T], d : int)
    y = __indices_of_best(x, d, 1)
end

% The indices of the first greatest elements along dimension d, as ints.
function y = argmax[T](x : cube[T], d : int)
    y = __indices_of_best(x, d, -1)
end

function y = __indices_of_best[T](x : cube[T], d : int, order : int)
    __require_dimension(d)
    [M, N, K] = size(x)
    if size(x, d) == 0
        error("there is no element along dimension ", d, " of an array of size ", size(x))
    elseif d == 0 && N > 1 && isreal(x) && (T == scalar || maxvalue(T) < 2 ^ 24)
        % Whole rows are read in turn, last first. amin and amax would round larger integers.
        best = order > 0 ? amin(x, 0) : amax(x, 0)
        y = cube[int](1, N, K)
        for back = 1..M
            for j = 0..N-1
                for k = 0..K-1
                    y[0, j, k] = x[M - back, j, k] == best[0, j, k] ? M - back : y[0, j, k]
                end
            end
        end
    else
        y = cube[int](d == 0 ? 1 : M, d == 1 ? 1 : N, d == 2 ? 1 : K)
        for i = 0..size(y, 0)-1
            for j = 0..size(y, 1)-1
                for k = 0..size(y, 2)-1
                    read = n -> x[d == 0 ? n : i, d == 1 ? n : j, d == 2 ? n : k]
                    y[i, j, k] = __first_equal(read, 0, size(x, d), __best_of(read, 0, size(x, d), order))
                end
            end
        end
    endif
end

% A vec of the different elements of x, ascending. NaN comes last, and once.
function y = unique[T](x : cube{:}[T])
    y = sort(reshape(x, numel(x)))
    count = min(numel(y), 1)
    for i = 1..numel(y)-1
        item = y[i]
        previous = y[i - 1] % which is only ever overwritten with itself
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
