% The matrix product

% What a * b means for two arrays.
function y = __matrix_product(a, b)
    if ndims(a) <= 2 && ndims(b) <= 2 && size(a, 1) == size(b, 0)
        y = __widened_product(a, b)
    elseif numel(a) == 1 || numel(b) == 1 || ndims(a) == 1 && ndims(b) == 1 && numel(a) == numel(b)
        y = a .* b
    elseif ndims(a) == 2 && ndims(b) == 1 && size(a, 1) == numel(b)
        y = reshape(__widened_product(a, transpose(b)), [size(a, 0)])
    else
        error("* is the matrix product, and the sizes ", size(a), " and ", size(b), " do not fit; .* multiplies element by element")
    endif
end

% The annotations bring both factors to one element type.
function y = __widened_product(a : mat, b : mat)
    y = __product(a, b)
end

function y = __widened_product(a : cmat, b : cmat)
    y = __product(a, b)
end

function y = __product[T](a : mat[T], b : mat[T])
    y = mat[T](size(a, 0), size(b, 1))
    for i = 0..size(a, 0)-1
        for k = 0..size(a, 1)-1
            for j = 0..size(b, 1)-1
                y[i, j] += a[i, k] * b[k, j]
            end
        end
    end
end

% What a ^ k means for a square matrix, by repeated squaring.
function y = __matrix_power(a, k)
    if k < 0 || k != floor(k) || isinf(k)
        error("the power of a square matrix must be a whole number from 0 up, not ", k, "; .^ raises each element")
    endif
    y = eye(size(a, 0))
    begun = false
    while k > 0
        if mod(k, 2) == 1
            % A product with the identity would turn an infinity into NaNs.
            y = begun ? y * a : 1.0 * a
            begun = true
        endif
        k = floor(k / 2)
        if k > 0
            a = a * a
        endif
    end
end
