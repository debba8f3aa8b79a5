% Draws the spectrogram of a voice, and follows its pitch with the YIN method.
%
%     blazar run examples/pitch.q [SAMPLES.csv [RATE]]
%
% The file holds a column of samples, RATE of them a second. Without one, it sings a rising vowel.

% A row for each stretch of so many samples.
function frames = cut(x : vec, length : int, hop : int)
    frames = zeros(1 + floor((numel(x) - length) / hop), length)
    for t = 0..size(frames, 0)-1
        frames[t,:] = x[t*hop..t*hop + length-1]
    end
end

% The period of each frame in samples, or 0 if it has none: the first shift that nearly repeats it.
function periods = yin(frames : mat)
    [count, length] = size(frames)
    longest = floor(length / 2)
    difference = zeros(count, longest)
    for t = 0..count-1
        for shift = 0..longest-1
            for n = 0..longest-1
                difference[t, shift] += (frames[t,n] - frames[t, n + shift])^2
            end
        end
    end
    d = (difference .* repmat(0..longest-1, [count, 1]) + 1e-12) ./ (cumsum(difference, 1) + 1e-12)

    periods = zeros(count)
    for t = 0..count-1
        for shift = 2..longest-2
            [before, here, after] = d[t, shift-1..shift+1]
            if here < 0.15 && here < before && here <= after
                periods[t] = shift + (before - after) / (2 * (before - 2*here + after))
                break
            end
        end
    end
end

% Harmonics of a pitch that glides from 120 to 200 Hz, shaped by the three formants of "ah".
function x = vowel(rate)
    pitch = linspace(120, 200, 2 * rate)
    phase = 2*pi * cumsum(pitch / rate)
    x = 0.01 * randn(size(pitch))
    for k = 1..25
        for formant = [730, 1090, 2440]
            x += sin(k * phase) ./ (k * (1 + ((k * pitch - formant) / 150) .^ 2))
        end
    end
end

function [] = main(path : string = "", rate : int = 16000)
    x = path == "" ? vowel(rate) : transpose(csvread(path)[:,0])
    length = 2 * int(0.02 * rate)
    hop = int(0.005 * rate)
    assert(numel(x) >= length + hop, "pitch.q needs at least 45 ms of sound")
    frames = cut(x, length, hop)

    periods = yin(frames)
    pitch = rate ./ periods    % infinite where there is none, which leaves a gap in the plot
    if any(periods)
        [low, middle, high] = rate ./ percentile(periods[find(periods)[:,1]], [90, 50, 10])
        printf("The pitch is mostly from %.1f to %.1f Hz, with a median of %.1f Hz", low, high, middle)
    end

    window = repmat(sin(linspace(0, pi, length)) .^ 2, [size(frames, 0), 1])
    decibels = 20 * log10(abs(fft1(frames .* window))[:, 0..length/2] + 1e-9)
    subplot(1, 2, 0)
    imshow(imresize(rot90(decibels), [500, 740]), max(decibels) + [-60, 0])
    xlabel("Time")
    ylabel($"0 to {rate / 2} Hz")
    subplot(1, 2, 1)
    plot((hop * (0..numel(pitch)-1) + length / 2) / rate, pitch)
    xlabel("Seconds")
    ylabel("Pitch in Hz")
end
