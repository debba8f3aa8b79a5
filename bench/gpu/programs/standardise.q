% Gives an image zero mean and unit variance.

import "../../programs/harness.q"

function y = standardise(x)
    average = sum(x) / numel(x)
    y = (x - average) / sqrt(sum((x - average) .^ 2) / numel(x))
end

function [] = main(n : int)
    x = noise([n,n], 1)
    benchmark(() -> standardise(x))
end
