% An edge-preserving guided filter of each channel of a 600x800x3 image, on box sums from cumsum.

import "../harness.q"

function y = box(x, r)
    [M,N] = size(x)
    y = zeros(M, N)
    s = cumsum(x, 0)
    y[0..r,:] = s[r..2*r,:]
    y[r+1..M-r-1,:] = s[2*r+1..M-1,:] - s[0..M-2*r-2,:]
    y[M-r..M-1,:] = repmat(s[M-1,:], [r,1]) - s[M-2*r-1..M-r-2,:]
    s = cumsum(y, 1)
    y[:,0..r] = s[:,r..2*r]
    y[:,r+1..N-r-1] = s[:,2*r+1..N-1] - s[:,0..N-2*r-2]
    y[:,N-r..N-1] = repmat(s[:,N-1], [1,r]) - s[:,N-2*r-1..N-r-2]
end

function y = guided_filter(img, r, epsilon)
    y = zeros(size(img))
    area = box(ones(size(img, 0..1)), r)
    for c = 0..2
        x = img[:,:,c]
        average = box(x, r) ./ area
        variance = box(x .* x, r) ./ area - average .^ 2
        a = variance ./ (variance + epsilon)
        b = (1 - a) .* average
        y[:,:,c] = (box(a, r) .* x + box(b, r)) ./ area
    end
end

img = noise([600,800,3], 1)
benchmark(() -> guided_filter(img, 16, 0.05))
