% Wavelets
%
% Signals are periodic, and a result has the size of its input: each level leaves its smooth half at
% the start of each dimension and its details after that. A bank is a mat whose rows are the low-pass
% and the high-pass filter.

% The wavelet transform of each row, or of a column, taken as periodic. Each level puts the smooth half first and the details after it. The wavelet is "haar", "db2" to "db4", "db6", "db8", "sym4", "sym8", "cdf53", "cdf97" or an orthonormal low-pass filter.
function y = dwt1(x : cube, wavelet = "haar", levels : int = 1)
    d = __running_dimension(x)
    y = __analysed(x, __same_bank(wavelet, 0), __same_bank(wavelet, 0), levels, d, d)
end

% The inverse of dwt1.
function y = idwt1(x : cube, wavelet = "haar", levels : int = 1)
    d = __running_dimension(x)
    y = __synthesised(x, __same_bank(wavelet, 1), __same_bank(wavelet, 1), levels, d, d)
end

% The wavelet transform of each channel, as by dwt1 along rows and columns, with the smooth part at the top left.
function y = dwt2(x : cube, wavelet = "haar", levels : int = 1)
    y = __analysed(x, __same_bank(wavelet, 0), __same_bank(wavelet, 0), levels, 0, 1)
end

% The inverse of dwt2.
function y = idwt2(x : cube, wavelet = "haar", levels : int = 1)
    y = __synthesised(x, __same_bank(wavelet, 1), __same_bank(wavelet, 1), levels, 0, 1)
end

% The wavelet transform of a volume.
function y = dwt3(x : cube, wavelet = "haar", levels : int = 1)
    y = __analysed(x, __same_bank(wavelet, 0), __same_bank(wavelet, 0), levels, 0, 2)
end

% The inverse of dwt3.
function y = idwt3(x : cube, wavelet = "haar", levels : int = 1)
    y = __synthesised(x, __same_bank(wavelet, 1), __same_bank(wavelet, 1), levels, 0, 2)
end

function banks = __same_bank(wavelet, inverse : int)
    bank = __bank(wavelet, inverse)
    banks = d -> bank
end

% The bank that analyses, or with inverse the one that synthesises.
function bank = __bank(wavelet, inverse : int)
    [analysis, synthesis] = __low_passes(wavelet)
    n = numel(analysis)
    if n < 2 || and(n, 1) != 0
        error("a wavelet's filter must have an even length, but has ", n)
    endif
    bank = zeros(2, n)
    for t = 0..n-1
        bank[0, t] = inverse ? synthesis[t] : analysis[t]
        bank[1, t] = (1 - 2 * and(t, 1)) * (inverse ? analysis[n - 1 - t] : synthesis[n - 1 - t])
    end
end

function [analysis, synthesis] = __low_passes(filter : mat)
    analysis = filter
    synthesis = filter
end

function [analysis, synthesis] = __low_passes(name : string)
    match name with
    | "cdf53" ->
        analysis = [-0.1767766952966369, 0.3535533905932738, 1.060660171779821, 0.3535533905932738, -0.1767766952966369, 0]
        synthesis = [0, 0.3535533905932738, 0.7071067811865476, 0.3535533905932738, 0, 0]
    | "cdf97" ->
        analysis = [0.03782845550726404, -0.02384946501955684, -0.1106244044184372, 0.3774028556128307, 0.8526986790088938,
            0.3774028556128307, -0.1106244044184372, -0.02384946501955684, 0.03782845550726404, 0]
        synthesis = [0, -0.06453888262869706, -0.04068941760916406, 0.4180922732216172, 0.7884856164055829, 0.4180922732216172,
            -0.04068941760916406, -0.06453888262869706, 0, 0]
    | _ ->
        analysis = __orthonormal_filter(name)
        synthesis = analysis
    end
end

function h = __orthonormal_filter(name : string)
    match name with
    | "haar" -> h = [0.7071067811865476, 0.7071067811865476]
    | "db2" -> h = [0.4829629131445342, 0.8365163037378079, 0.2241438680420134, -0.1294095225512604]
    | "db3" -> h = [0.3326705529500826, 0.8068915093110925, 0.4598775021184915, -0.1350110200102546, -0.08544127388202666,
        0.03522629188570953]
    | "db4" -> h = [0.2303778133088965, 0.7148465705529157, 0.6308807679298589, -0.02798376941685985, -0.1870348117190931,
        0.03084138183556076, 0.0328830116668852, -0.01059740178506903]
    | "db6" -> h = [0.1115407433501095, 0.4946238903984531, 0.7511339080210954, 0.3152503517091976, -0.2262646939654398,
        -0.1297668675672619, 0.09750160558732304, 0.02752286553030573, -0.03158203931748603, 0.0005538422011614961,
        0.004777257510945511, -0.00107730108530848]
    | "db8" -> h = [0.05441584224310401, 0.3128715909142999, 0.6756307362972898, 0.5853546836542067, -0.01582910525634931,
        -0.2840155429615469, 0.0004724845739132828, 0.1287474266204785, -0.01736930100180755, -0.04408825393079475,
        0.01398102791739828, 0.008746094047405777, -0.004870352993451574, -0.000391740373376947,
        0.0006754494064505693, -0.0001174767841247695]
    | "sym4" -> h = [0.0322231006040427, -0.01260396726203783, -0.09921954357684722, 0.2978577956052774, 0.8037387518059161,
        0.4976186676320155, -0.02963552764599851, -0.07576571478927333]
    | "sym8" -> h = [0.001889950332759461, -0.0003029205147213668, -0.01495225833704823, 0.003808752013890615, 0.04913717967360751,
        -0.027219029917056, -0.05194583810770904, 0.3644418948353314, 0.7771857517005235, 0.4813596512583722,
        -0.06127335906765852, -0.1432942383508097, 0.007607487324917605, 0.03169508781149298, -0.0005421323317911481,
        -0.003382415951006126]
    | _ -> error("there is no wavelet """, name, """; the wavelets are haar, db2, db3, db4, db6, db8, sym4, sym8, cdf53 and cdf97")
    end
end

% The extents of the smooth part after some levels along the dimensions from low to high.
function [M : int, N : int, K : int] = __smooth_size(x, levels : int, low : int, high : int)
    M = shr(size(x, 0), low == 0 ? levels : 0)
    N = shr(size(x, 1), low <= 1 && high >= 1 ? levels : 0)
    K = shr(size(x, 2), high == 2 ? levels : 0)
end

function [] = __require_levels(x, levels : int, low : int, high : int)
    for d = low..high
        if levels < 1 || levels > 30 || mod(size(x, d), shl(1, levels)) != 0
            error("each level halves the extents, so ", levels, " of them do not fit the size ", size(x), "; padarray can enlarge it")
        endif
    end
end

% Applies a step along each of the dimensions from low to high to the first M x N x K elements.
function y = __along_each(step, x, banks, M : int, N : int, K : int, low : int, high : int)
    y = step(x, banks(low), M, N, K, low)
    if high > low
        y = step(y, banks(low + 1), M, N, K, low + 1)
    endif
    if high > low + 1
        y = step(y, banks(high), M, N, K, high)
    endif
end

% first and later give the bank for a dimension, at the first level and at the others.
function y = __analysed(x, first, later, levels : int, low : int, high : int)
    __require_levels(x, levels, low, high)
    y = __along_each(__analysis_step, x, first, size(x, 0), size(x, 1), size(x, 2), low, high)
    for level = 1..levels-1
        [M, N, K] = __smooth_size(x, level, low, high)
        y[0..M-1, 0..N-1, 0..K-1] = __along_each(__analysis_step, y, later, M, N, K, low, high)
    end
end

function y = __synthesised(x, first, later, levels : int, low : int, high : int)
    __require_levels(x, levels, low, high)
    if levels > 1
        x = copy(x)
        for back = 1..levels-1
            [M, N, K] = __smooth_size(x, levels - back, low, high)
            x[0..M-1, 0..N-1, 0..K-1] = __along_each(__synthesis_step, x, later, M, N, K, low, high)
        end
    endif
    y = __along_each(__synthesis_step, x, first, size(x, 0), size(x, 1), size(x, 2), low, high)
end

function y = __analysis_step(x, bank, M : int, N : int, K : int, d : int)
    [down, across, deep] = __unit_step(d)
    taps = size(bank, 1)
    y = zeros(M, N, K)
    {!parallel for}
    for i = 0..shr(M, down)-1
        {!parallel for}
        for j = 0..shr(N, across)-1
            {!parallel for}
            for k = 0..shr(K, deep)-1
                smooth = 0.0
                detail = 0.0
                for t = 0..taps-1
                    shift = t + 1 - shr(taps, 1)
                    v = x[down ? periodize(2 * i + shift, M) : i, across ? periodize(2 * j + shift, N) : j, deep ? periodize(2 * k + shift, K) : k]
                    smooth += bank[0, t] * v
                    detail += bank[1, t] * v
                end
                y[i, j, k] = smooth
                y[i + down * shr(M, 1), j + across * shr(N, 1), k + deep * shr(K, 1)] = detail
            end
        end
    end
end

% Each round makes two neighbouring samples, from the taps of either parity.
function y = __synthesis_step(x, bank, M : int, N : int, K : int, d : int)
    [down, across, deep] = __unit_step(d)
    half = shr(size(bank, 1), 1)
    [P, Q, R] = __halved(M, N, K, d)
    y = zeros(M, N, K)
    for i = 0..P-1
        for j = 0..Q-1
            for k = 0..R-1
                for odd = 0..1
                    total = 0.0
                    for t = 0..half-1
                        tap = 2 * t + and(odd + half - 1, 1)
                        shift = shr(odd + half - 1, 1) - t
                        a = down ? periodize(i + shift, P) : i
                        b = across ? periodize(j + shift, Q) : j
                        c = deep ? periodize(k + shift, R) : k
                        total += bank[0, tap] * x[a, b, c] + bank[1, tap] * x[a + down * P, b + across * Q, c + deep * R]
                    end
                    y[down ? 2 * i + odd : i, across ? 2 * j + odd : j, deep ? 2 * k + odd : k] = total
                end
            end
        end
    end
end

function [P : int, Q : int, R : int] = __halved(M : int, N : int, K : int, d : int)
    P = d == 0 ? shr(M, 1) : M
    Q = d == 1 ? shr(N, 1) : N
    R = d == 2 ? shr(K, 1) : K
end
