% Wavelets
%
% The functions of Quasar's wavelet modules. Only their use is public, so the order and scale of
% the bands are Blazar's own. A pair of filters is a mat with the low-pass filter of each tree.

% Functions between a mat and its wavelet bands, a cell vector with the three details of each level, finest first, and then the smooth part. The constants db2 to db4, db6 and db8 are wavelets.
function [forward, inverse] = build_dwt(wavelet, levels : int)
    forward = x -> __bands(`dwt2(x, wavelet, levels)', levels)
    inverse = bands -> idwt2(__tiles(bands, 1, levels)[0], wavelet, levels)
end

% As build_dwt, for the dual-tree complex wavelet transform: twelve oriented real bands for each level, and four smooth ones. It keeps energy, and the adjoint undoes it. first and later are pairs of filters, such as the constants filtercoeff_farras and filtercoeff_dualfilt.
function [forward, adjoint] = build_dtcwt(first : mat, later : mat, levels : int)
    trees = [[0, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, 0]]
    mix = [[1, 1, 0, 0], [1, -1, 0, 0], [0, 0, 1, 1], [0, 0, 1, -1]] / sqrt(2)
    forward = x -> __bands(__mixed(__grown(x, trees, first, later, levels, 1), mix), levels)
    adjoint = bands -> __felled(__mixed(__tiles(bands, 4, levels), mix), trees, first, later, levels, 1)
end

% The oriented dual-tree transform of a volume: a cell vector of four cubes, each laid out as by dwt3. filtercoeff_selcw[K, L] is Selesnick's pair with K vanishing moments, up to 4, and a delay of order L, up to 3.
function bands = dtcwt3d_untiled(x : cube, first : mat, later : mat, levels : int)
    bands = __mixed(__grown(x, __spatial_trees(), first, later, levels, 2), __spatial_mix())
end

% The inverse of dtcwt3d_untiled.
function x = idtcwt3d_untiled(bands, first : mat, later : mat, levels : int)
    x = __felled(__mixed(bands, transpose(__spatial_mix())), __spatial_trees(), first, later, levels, 2)
end

% A pair of filters in the form that dtcwt3d_untiled takes, which is the form it has.
function y = complex_orthogonal_wavelet(pair : mat)
    y = pair
end

function trees = __spatial_trees()
    trees = [[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]]
end

function mix = __spatial_mix()
    mix = [[1, -1, -1, -1], [1, -1, 1, 1], [1, 1, -1, 1], [1, 1, 1, -1]] / 2
end

% The banks of one tree, which takes filter choice[d] of a pair along dimension d.
function banks = __tree_banks(pair, choice)
    if size(pair, 0) != 2
        error("a pair of filters is a mat with two rows, but got the size ", size(pair))
    endif
    banks = d -> __bank(pair[choice[d], :], 0)
end

function parts = __grown(x, trees, first, later, levels : int, high : int)
    parts = cell(4)
    for t = 0..3
        parts[t] = __analysed(x / 2, __tree_banks(first, trees[t, :]), __tree_banks(later, trees[t, :]), levels, 0, high)
    end
end

function x = __felled(parts, trees, first, later, levels : int, high : int)
    x = 0
    for t = 0..3
        x = x + __synthesised(parts[t], __tree_banks(first, trees[t, :]), __tree_banks(later, trees[t, :]), levels, 0, high) / 2
    end
end

function y = __mixed(parts, mix)
    [a, b, c, d] = parts
    y = cell(4)
    for t = 0..3
        y[t] = mix[t, 0] * a + mix[t, 1] * b + mix[t, 2] * c + mix[t, 3] * d
    end
end

% Which of so many transforms of size M x N band n comes from, and its first and last row and column there.
function [part, top, bottom, left, right] = __band_place(n : int, count : int, levels : int, M : int, N : int)
    part = mod(n, count)
    place = int(n / count)
    level = min(int(place / 3), levels - 1)
    quarter = place < 3 * levels ? place - 3 * level + 1 : 0
    top = shr(quarter, 1) * shr(M, level + 1)
    bottom = top + shr(M, level + 1) - 1
    left = and(quarter, 1) * shr(N, level + 1)
    right = left + shr(N, level + 1) - 1
end

function bands = __bands(parts, levels : int)
    bands = cell(numel(parts) * (3 * levels + 1))
    for n = 0..numel(bands)-1
        [part, top, bottom, left, right] = __band_place(n, numel(parts), levels, size(parts[0], 0), size(parts[0], 1))
        whole = parts[part]
        bands[n] = whole[top..bottom, left..right, :]
    end
end

function parts = __tiles(bands, count : int, levels : int)
    if numel(bands) != count * (3 * levels + 1)
        error("the transform has ", count * (3 * levels + 1), " bands, but got ", numel(bands))
    endif
    [M, N, K] = size(bands[0])
    parts = cell(count)
    for n = 0..numel(bands)-1
        [part, top, bottom, left, right] = __band_place(n, count, levels, 2 * M, 2 * N)
        if n < count
            parts[part] = zeros(2 * M, 2 * N, K)
        endif
        whole = parts[part]
        whole[top..bottom, left..right, :] = bands[n]
    end
end

% The nearly symmetric filters of Abdelnour and Selesnick, one sample apart.
function pair = __constant_filtercoeff_farras()
    [a, b, c] = [sqrt(2) / 16, (4 + sqrt(15)) * sqrt(2) / 16, (4 - sqrt(15)) * sqrt(2) / 16]
    pair = [[0, -a, a, b, b, a, -a, c, c, 0], [c, c, -a, a, b, b, a, -a, 0, 0]]
end

% Kingsbury's quarter-shift filter with six taps that are not zero, and its reverse.
function pair = __constant_filtercoeff_dualfilt()
    h = [0.0351638373444478, 0, -0.0883294230602221, 0.233890320311911, 0.760272366902322, 0.587518300350421, 0, -0.114301839475784, 0, 0]
    pair = [h, flip(h)]
end

function table = __constant_filtercoeff_selcw()
    table = cell(5, 4)
    table[1, 1] = __common_factor_pair(1, 1, [1, -0.1946005043014])
    table[1, 2] = __common_factor_pair(1, 2, [1, -0.3306420556498, 0.0241885578676])
    table[1, 3] = __common_factor_pair(1, 3, [1, -0.4723349348739, 0.07234769379988, -0.002628181272502])
    table[2, 1] = __common_factor_pair(2, 1, [1, -0.4848939788243, 0.07080357344553])
    table[2, 2] = __common_factor_pair(2, 2, [1, -0.6322680350763, 0.14515117015, -0.009445191423256])
    table[2, 3] = __common_factor_pair(2, 3, [1, -0.7814950993284, 0.2445900183728, -0.03137445300543, 0.001073787078158])
    table[3, 1] = __common_factor_pair(3, 1, [1, -0.7997834027606, 0.2534471924176, -0.02970008899926])
    table[3, 2] = __common_factor_pair(3, 2, [1, -0.9523473115033, 0.3813003646805, -0.06934611863573, 0.004067781054838])
    table[3, 3] = __common_factor_pair(3, 3, [1, -1.10528374345, 0.5341942830551, -0.1307708502936, 0.01455515960455, -0.0004711213232606])
    table[4, 1] = __common_factor_pair(4, 1, [1, -1.126649909003, 0.5537481902197, -0.1347612677526, 0.01320323773649])
    table[4, 2] = __common_factor_pair(4, 2, [1, -1.282212270397, 0.736654044852, -0.225125233842, 0.03429737833261, -0.001832341451248])
    table[4, 3] = __common_factor_pair(4, 3, [1, -1.437364169581, 0.944177874087, -0.3461600581491, 0.07064687721698, -0.006977336749305, 0.0002142743230506])
end

% Each filter is the product of q, K zeros at the highest frequency, and one side of an all-pass delay of half a sample.
function pair = __common_factor_pair(K : int, L : int, q : vec)
    delay = ones(L + 1)
    for n = 0..L-1
        delay[n + 1] = delay[n] * (L - n) * (L - n - 0.5) / ((n + 1) * (n + 1.5))
    end
    for zero = 1..K
        q = conv(q, [1, 1])
    end
    pair = [conv(q, delay), conv(q, flip(delay))]
    pair = pair * (2 * sqrt(2) / sum(pair))
end

function h = __constant_db2()
    h = __orthonormal_filter("db2")
end

function h = __constant_db3()
    h = __orthonormal_filter("db3")
end

function h = __constant_db4()
    h = __orthonormal_filter("db4")
end

function h = __constant_db6()
    h = __orthonormal_filter("db6")
end

function h = __constant_db8()
    h = __orthonormal_filter("db8")
end
