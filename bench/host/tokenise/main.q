% Splits text into words, a character at a time.

import "../harness.q"

function score = tokenise(text)
    score = 0
    word = ""
    for i = 0..numel(text)-1
        c = text[i]
        if c >= "a" && c <= "z"
            word += c
        else
            if word == "sigma"
                score += 100
            endif
            score += numel(word)
            word = ""
        endif
    end
end

words = `"sigma", "radius", "gain", "café", "threshold", "x"'
draw = random_source()
text = ""
for k = 1..30000
    text += words[draw(6)] + " "
end
benchmark(() -> tokenise(text))
