% A form with sliders: waves spread from a ring of sources, and interfere.
% Without a screen, the display is drawn once, with the initial values, and saved as a picture.
%
%     blazar run examples/ripples.q

import "Quasar.UI.dll"

function [] = __kernel__ interfere(water : cube, sources : int, wavelength : scalar, pos : ivec2)
    centre = size(water, 0..1) / 2
    height = 0.0
    for k = 0..sources-1
        turn = 2*pi * k / sources
        offset = pos - centre - 120 * [cos(turn), sin(turn)]
        height += cos(2*pi * sqrt(dotprod(offset, offset)) / wavelength)
    end

    % Deep blue in the troughs, and foam on the crests.
    level = 0.5 + 0.5 * tanh(height / sqrt(sources))
    water[pos[0], pos[1], 0..2] = [235, 225, 175] .* level .^ [3.0, 1.3, 0.8] + [5, 25, 80]
end

function [] = main()
    window = form("Ripples")
    sources = window.add_slider("Sources", 7, 1, 16)
    wavelength = window.add_slider("Wavelength", 24, 6, 80)
    display = window.add_display()
    water = zeros(512, 512, 3)

    % A nested function sees the variables around it.
    function [] = redraw()
        parallel_do(size(water, 0..1), water, int(round(sources.value)), wavelength.value, interfere)
        display.imshow(water)
    end

    sources.onchange.add(redraw)
    wavelength.onchange.add(redraw)
    redraw()
    window.wait()
end
