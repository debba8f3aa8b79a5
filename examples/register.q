% Aligns one picture with another: it finds the affine map between them by Gauss-Newton steps, from
% coarse to fine.
%
%     blazar run examples/register.q [FIXED MOVING [RESULT]]
%
% Without pictures it turns, scales and shifts one of its own, and finds that motion again.

% Improves the 2 x 3 map A, which takes a [row, column, 1] of fixed to its place in moving.
function A = refine(fixed : mat, moving : mat, A : mat)
    [M,N] = size(fixed)
    rows = repmat(transpose(linspace(0, 1, M)), [1, N])
    columns = repmat(linspace(0, 1, N), [M, 1])
    for step = 1..12
        warped = warp_affine(moving, A, [M,N], "bilinear", "clamped")
        inside = warp_affine(ones(size(moving)), A, [M,N]) > 0.999
        down = inside .* gradient(warped, 0)
        right = inside .* gradient(warped, 1)

        % A row for each of the six numbers: how the picture changes with it.
        changes = `down .* rows, down .* columns, down, right .* rows, right .* columns, right'
        J = zeros(6, M*N)
        for k = 0..5
            J[k,:] = reshape(changes[k], [M*N])
        end
        p = linsolve(J * transpose(J) + 1e-3 * eye(6), J * reshape(fixed - warped, [M*N, 1]))
        A = A * [[1 + p[0] / (M-1), p[1] / (N-1), p[2]], [p[3] / (M-1), 1 + p[4] / (N-1), p[5]], [0, 0, 1]]
    end
end

function A = register(fixed : mat, moving : mat)
    A = [[1.0, 0, 0], [0, 1, 0]]
    if min(size(fixed)) >= 48
        halve = x -> gaussian_filter(x, 1)[0..2..size(x, 0)-1, 0..2..size(x, 1)-1]
        A = register(halve(fixed), halve(moving))
        A[:,2] = 2 * A[:,2]
    end
    A = refine(fixed, moving, A)
end

% Where the two agree the picture is grey; elsewhere green and magenta.
function picture = overlay(a, b)
    picture = repmat(b, [1, 1, 3])
    picture[:,:,1] = a
end

function [] = main(fixed_path : string = "", moving_path : string = "", result_path : string = "")
    if fixed_path == ""
        moving = 128 + 100 * tanh(40 * gaussian_filter(randn(320, 320), 9))
        fixed = warp_affine(moving, [[1.04 * cos(pi/36), -1.04 * sin(pi/36), 9.5], [1.04 * sin(pi/36), 1.04 * cos(pi/36), -21.25]],
            size(moving), "bicubic", "mirror") + 4 * randn(size(moving))
    else
        assert(moving_path != "", "register.q needs two pictures")
        fixed = rgb2gray(imread(fixed_path))
        moving = rgb2gray(imread(moving_path))
    end

    A = register(fixed, moving)
    printf("Turned by %.2f degrees, scaled by %.3f, shifted by %.2f rows and %.2f columns",
        atan2(A[1,0] - A[0,1], A[0,0] + A[1,1]) * 180 / pi, sqrt(abs(det(A[:,0..1]))), A[0,2], A[1,2])
    aligned = warp_affine(moving, A, size(fixed), "bicubic")
    if result_path != ""
        imwrite(result_path, min(aligned, 65535))
    end

    subplot(1, 2, 0)
    imshow(overlay(fixed, warp_affine(moving, [[1, 0, 0], [0, 1, 0]], size(fixed))), [])
    title("Before")
    subplot(1, 2, 1)
    imshow(overlay(fixed, aligned), [])
    title("Aligned")
end
