f = form("Controls")
f.width = 300
f.move(1, 2)
f.center()
f.add_heading("Heading")
slider = f.add_slider("Level", 3, 0, 10)
assert(f.width == 300)
assert(slider.value == 3)
slider.onchange.add(() -> error("assigning raises no event"))
slider.value = 11
assert(slider.value == 10)
row = f.add_horizontallayout()
assert(row.add_checkbox("On", 5).value == 1)
assert(row.add_spinbutton("Count", 2, 1, 9, 1).value == 2)
choice = row.add_combobox("Mode", `"a", "b"', 1)
assert(choice.text == "b")
choice.text = "a"
assert(choice.value == 0)
assert(row.add_textbox("Name", "x").value == "x")
assert(row.add_label("y").text == "y")
button = f.add_button("Go")
button.text = "Stop"
button.icon = zeros(4, 4, 3)
button.onclick.add(() -> 0)
f.wait()
assert(button.text == "Stop")
assert(f.closed())
assert(!hold("on"))
---
form("").add_slider("Level", 0, 10, 5)   % error: the initial value comes before them
---
form("").add_combobox("Mode", `"a"', 1)   % error: item 1 is outside 0..0
---
form("").add_display().subplot(2, 2, 4)   % error: tile 4 is outside 0..3
---
f = form("")
f.widht = 3   % error: has no field `widht`; it has title, width, height
---
f = form("")
f.width = "wide"   % error: must be a real number
---
imshow(zeros(4, 4, 9))
imshow(zeros(4, 4, 2, 2))   % error: at most three dimensions
---
imshow(czeros(4, 4))   % error: must be a real number or array
---
imshow(eye(4), [1, 2, 3])   % error: a range is [low, high]
---
plot([1, 2], [1, 2, 3])   % error: x has 2 values, but y has 3
---
plot([1, 2], "zigzag")   % error: the style "zigzag"
---
hold("maybe")   % error: the state is "on" or "off"
---
imread("no such file.png")   % error: cannot read the image "no such file.png": no such file
---
% Without a screen, a frame a minute makes nobody wait. Withdrawing a hint checks nothing.
sync_framerate(1 / 60)
imshow(eye(2)); imshow(eye(2))
unassert(false)
---
plot([1, 2])
title("frame ", 3)
savefig("cells.pdf")   % error: the name must end in .png or .svg
---
savefig("none.png")   % error: there is no figure yet
