y = uninit(3, 4)
parallel_do([3, 3], __kernel__ (pos : ivec2) -> y[pos] = 1)
z = zeros(3, 4)
parallel_do([3, 4], __kernel__ (pos : ivec2) -> z[pos] = y[pos])    % error: in the thread at pos [0, 3]: nothing has set y[0, 3]
print sum(y)                        % error: nothing has set y[0, 3]
---
y = uninit(4)
parallel_do(4, __kernel__ (pos : int) -> y[pos] += 1)               % error: the array is made here
a = uninit(2, 2); b = uninit(2, 2); c = uninit(2, 2)
a[0, :] = 1
d = 2 * a                           % error: nothing has set a[1, 0]
d[:, :] = b                         % error: element [0, 0] of the stored array
c += 1                              % error: nothing has set c[0, 0]
for k = 0..1; d[k, 0] = uninit(2)[k]; end                           % error: in the round with k = 0
---
function [] = __kernel__ k(y : vec, blkpos : int)
    tile = shared(5)
    own = uninit(2)
    tile[blkpos] = 1
    own[0] = 1
    syncthreads
    y[blkpos] = own[0] + tile[blkpos + 1]   % error: in the thread at pos 3: nothing has set tile[4]
    y[blkpos] = own[1]              % error: nothing has set own[1]
end
parallel_do(4, zeros(4), k)
---
function [] = __kernel__ k(x : mat'unchecked, y : mat, z : mat'safe, pos : ivec2)
    a = x[pos + [0, 1]]             % error: stray index in the thread at pos [0, 2]: [0, 3] is outside x, of size 2x3
    a += y[pos[0] - 1, 0]           % warning: this reads 0
    y[pos[0], pos[1] + 3] = a       % warning: this store is dropped
    z[pos + [5, 5]] = z[-1, -1] + sum(x[pos[0], 1..3])      % error: [0, 3] is outside x
end
parallel_do([2, 3], ones(2, 3), ones(2, 3), ones(2, 3), k)
v : vec'unchecked = zeros(2)
v[2] = 1                            % error: stray index: 2 is outside v
---
x = [[4, 1], [-1, -4]]
y = zeros(2, 2)
parallel_do(size(x), __kernel__ (pos : ivec2) -> y[pos] = 1 + sqrt(x[pos]))     % error: the first NaN in the thread at pos [1, 0]
z = log(x)
---
x = ones(20, 20)
x[7, 11] = 0
y = 1 + (x .* x) ./ x               % error: in element [7, 11]
---
% A NaN that is written out may be passed around, and hides no other.
missing = 0/0                       % warning: taken to be meant
x = ones(3) * missing
x[0] += 1
total = sum(x) + 1
for n = 1..-1..0
    ratio = n / n                   % error: in the round with n = 0
end
---
big = 1/0
x = [1, big]
x[1] -= big                         % error: the first NaN
