% Every filter is orthonormal, and the second of a pair lags by one sample at first and by a half later.
centre = h -> sum(h .^ 2 .* (0..numel(h)-1))
function [] = check(pair, lag)
    for tree = 0..1
        h = pair[tree, :]
        assert(abs(norm(dwt1(sin(0..15), h)) - norm(sin(0..15))) < 1e-5)
        assert(abs(sum(h) - sqrt(2)) < 1e-5)
    end
    assert(abs(centre(pair[1, :]) - centre(pair[0, :]) - lag) < 0.25)
end
check(filtercoeff_farras, 1)
check(filtercoeff_dualfilt, 0.5)
for K = 1..4
    for L = 1..3
        check(filtercoeff_selcw[K, L], 0.5)
    end
end
---
x = rand(8, 8)
for wavelet = `db2, db3, db4, db6, db8'
    [forward, inverse] = build_dwt(wavelet, 2)
    bands = forward(x)
    assert(numel(bands) == 7 && bands[2] == dwt2(x, wavelet)[4..7, 4..7])
    assert(abs(inverse(bands) - x) < 1e-5)
end
---
[forward, adjoint] = build_dtcwt(filtercoeff_farras, filtercoeff_dualfilt, 2)
x = rand(8, 8)
assert(numel(lincell(forward(x))) == 28 && abs(adjoint(forward(x)) - x) < 1e-5)
% The energy of a level hardly depends on where an edge lies.
energies = zeros(2)
for shift = 0..1
    x = zeros(4, 16)
    x[:, 0..6+shift] = 1
    for band = forward(x)[12..23]
        energies[shift] += sum(band .^ 2)
    end
end
assert(abs(energies[0] / energies[1] - 1) < 0.15, energies)
---
x = rand(4, 4, 4)
[first, later] = `complex_orthogonal_wavelet(filtercoeff_farras), filtercoeff_selcw[3, 1]'
assert(abs(idtcwt3d_untiled(dtcwt3d_untiled(x, first, later, 2), first, later, 2) - x) < 1e-5)
