gaussian_filter(`ones(2, 2), ones(2, 2)', 1)   % error: gaussian_filter: it cannot work on a cell array of size 1x2
---
circshift("a", 1)   % error: argument `x` of circshift: expected an array, but got a string
---
rgb2gray("a")   % error: expected cube, but got a string
---
histogram([])   % error: histogram: min: the array is empty
---
percentile([], 50)   % error: percentile: the array is empty
---
padarray([], 2, "mirror")   % error: padarray: the array is empty, so there is nothing to repeat
---
padarray(ones(2, 2), 1100000000)   % error: padarray cannot make an array that large
