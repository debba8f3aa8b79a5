% Positions and coordinates

% The coordinates of a row-major position in an array of size dims.
function p = __device__ ind2pos(dims, index : int)
    p = copy(dims)
    for d = numel(dims)-1..-1..1
        extent = int(dims[d])
        p[d] = mod(index, extent)
        index = __exact_quotient(index - mod(index, extent), extent)
    end
    p[0] = index
end

% The row-major position of the coordinates p in an array of size dims.
function index : int = __device__ pos2ind(dims, p)
    index = 0
    for d = 0..numel(dims)-1
        index = index * int(dims[d]) + int(p[d])
    end
end

% Division goes through scalar, which rounds above 2^24. A second one repairs the first.
function q : int = __device__ __exact_quotient(multiple : int, divisor : int)
    q = int(multiple / divisor)
    q += int(round((multiple - q * divisor) / divisor))
end
