% Colour
%
% RGB is sRGB from 0 to 255, and white is D65. A fourth channel is ignored.

% The luma as a mat: 0.299 R + 0.587 G + 0.114 B. A grey image stays as it is.
function y = rgb2gray[T](x : cube[T])
    if size(x, 2) <= 2
        y = float(x[:, :, 0])
    else
        y = 0.299 * x[:, :, 0] + 0.587 * x[:, :, 1] + 0.114 * x[:, :, 2]
    endif
end

% Three equal channels from one.
function y = gray2rgb[T](x : mat[T])
    y = repmat(x, [1, 1, 3])
end

% Linear light from 0 to 1, from sRGB values from 0 to 255.
function y = srgb2linear(x)
    v = x / 255
    y = ifelse(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) .^ 2.4)
end

% The inverse of srgb2linear.
function y = linear2srgb(x)
    y = 255 * ifelse(x <= 0.0031308, 12.92 * x, 1.055 * x .^ (1 / 2.4) - 0.055)
end

% CIE XYZ, with Y from 0 to 1, from sRGB from 0 to 255.
function y = rgb2xyz[T](x : cube[T])
    y = __each_pixel(x, "rgb2xyz", __xyz_of_rgb)
end

% The inverse of rgb2xyz. Colours outside the gamut are not clipped.
function y = xyz2rgb[T](x : cube[T])
    y = __each_pixel(x, "xyz2rgb", __rgb_of_xyz)
end

% CIE Lab for the white D65, with L from 0 to 100, from sRGB from 0 to 255.
function y = rgb2lab[T](x : cube[T])
    y = __each_pixel(x, "rgb2lab", __lab_of_rgb)
end

% The inverse of rgb2lab. Colours outside the gamut are not clipped.
function y = lab2rgb[T](x : cube[T])
    y = __each_pixel(x, "lab2rgb", __rgb_of_lab)
end

% Hue, saturation and value, each from 0 to 1, from RGB from 0 to 255.
function y = rgb2hsv[T](x : cube[T])
    y = __each_pixel(x, "rgb2hsv", __hsv_of_rgb)
end

% The inverse of rgb2hsv.
function y = hsv2rgb[T](x : cube[T])
    y = __each_pixel(x, "hsv2rgb", __rgb_of_hsv)
end

% Luma from 16 to 235 and chroma from 16 to 240, as in BT.601, from RGB from 0 to 255.
function y = rgb2ycbcr[T](x : cube[T])
    y = __each_pixel(x, "rgb2ycbcr", __ycbcr_of_rgb)
end

% The inverse of rgb2ycbcr.
function y = ycbcr2rgb[T](x : cube[T])
    y = __each_pixel(x, "ycbcr2rgb", __rgb_of_ycbcr)
end

function y = __each_pixel(x, name : string, convert)
    if size(x, 2) != 3 && size(x, 2) != 4
        error(name, " needs an image with three channels, but got the size ", size(x))
    endif
    y = zeros(size(x, 0), size(x, 1), 3)
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            [a, b, c] = convert(float(x[i, j, 0]), float(x[i, j, 1]), float(x[i, j, 2]))
            y[i, j, 0] = a
            y[i, j, 1] = b
            y[i, j, 2] = c
        end
    end
end

function [X, Y, Z] = __xyz_of_rgb(red, green, blue)
    r = srgb2linear(red)
    g = srgb2linear(green)
    b = srgb2linear(blue)
    X = 0.4124564 * r + 0.3575761 * g + 0.1804375 * b
    Y = 0.2126729 * r + 0.7151521 * g + 0.0721750 * b
    Z = 0.0193339 * r + 0.1191920 * g + 0.9503041 * b
end

function [red, green, blue] = __rgb_of_xyz(X, Y, Z)
    red = linear2srgb(3.24045498501114 * X - 1.53713913847156 * Y - 0.49853155325623 * Z)
    green = linear2srgb(-0.96926657171112 * X + 1.87601128078426 * Y + 0.04155609014264 * Z)
    blue = linear2srgb(0.05564343937976 * X - 0.20402589254318 * Y + 1.05722516161008 * Z)
end

% White is what the three primaries add up to, so that greys have no colour.
function [L, a, b] = __lab_of_rgb(red, green, blue)
    [X, Y, Z] = __xyz_of_rgb(red, green, blue)
    root = t -> t > 216 / 24389 ? t ^ (1 / 3) : t * (841 / 108) + 4 / 29
    f = root(Y)
    L = 116 * f - 16
    a = 500 * (root(X / 0.95047) - f)
    b = 200 * (f - root(Z / 1.08883))
end

function [red, green, blue] = __rgb_of_lab(L, a, b)
    cubed = t -> t > 6 / 29 ? t * t * t : (t - 4 / 29) * (108 / 841)
    f = (L + 16) / 116
    [red, green, blue] = __rgb_of_xyz(0.95047 * cubed(f + a / 500), cubed(f), 1.08883 * cubed(f - b / 200))
end

function [hue, saturation, value] = __hsv_of_rgb(red, green, blue)
    most = max(max(red, green), blue)
    chroma = most - min(min(red, green), blue)
    turn = most == red ? green - blue : most == green ? blue - red + 2 * chroma : red - green + 4 * chroma
    hue = chroma > 0 ? frac(turn / (6 * chroma)) : 0.0
    saturation = most > 0 ? chroma / most : 0.0
    value = most / 255
end

function [red, green, blue] = __rgb_of_hsv(hue, saturation, value)
    channel = offset -> 255 * value * (1 - saturation * saturate(2 - abs(6 * frac(hue + offset) - 3)))
    red = channel(0)
    green = channel(2 / 3)
    blue = channel(1 / 3)
end

function [luma, cb, cr] = __ycbcr_of_rgb(red, green, blue)
    grey = 0.299 * red + 0.587 * green + 0.114 * blue
    luma = 16 + grey * (219 / 255)
    cb = 128 + (blue - grey) * (112 / 255 / 0.886)
    cr = 128 + (red - grey) * (112 / 255 / 0.701)
end

function [red, green, blue] = __rgb_of_ycbcr(luma, cb, cr)
    grey = (luma - 16) * (255 / 219)
    blue = grey + (cb - 128) * (255 * 0.886 / 112)
    red = grey + (cr - 128) * (255 * 0.701 / 112)
    green = (grey - 0.299 * red - 0.114 * blue) * (1 / 0.587)
end
