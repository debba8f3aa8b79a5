x = reshape(0..23, [2, 4, 3]) * 1000.25
imwrite("deep.png", x, uint16)
assert(imread("deep.png") == round(x) && type(imread("deep.png", uint16), "cube[uint16]"))
imwrite("float.tif", x, scalar)
imwrite("float.pfm", x)
imwrite("float.exr", x)
assert(imread("float.tif") == x && imread("float.pfm") == x && exrread("float.exr").data == x)
imwrite("alpha.exr", ones(2, 2, 4))
assert(size(exrread("alpha.exr").data, 2) == 3 && exrread("alpha.exr").alpha == ones(2, 2))
imwrite("grey.exr", eye(2))
assert(exrread("grey.exr").data[:, :, 2] == eye(2))
mkdir("Some/Folder")
imwrite("Some\Folder\a.jpg", 100 * ones(8, 8), 50)
assert(isfile("Some/Folder/a.jpg") && imread("some\folder\A.JPG") == 100 * ones(8, 8))
---
imwrite("a.png", eye(2), 50)   % error: a quality is for JPEG only
---
volume = reshape(0..119, [2, 3, 20]) - 0.5
tiffwrite("volume.tif", volume)
info = tiffinfo("volume.tif")
assert(info.pages == 20 && info.slices == 20 && info.size == [2, 3] && info.type == "float32")
stack = tiffcreate("copy.tif")
for k = 0..info.pages - 1
    page = tiffread("volume.tif", k).slices[0]
    assert(page == volume[:, :, k])
    tiffappend(stack, page, uint16)
end
assert(!isfile("copy.tif"))
tiffclose(stack)
assert(tiffread("copy.tif", [19, 1], uint16).slices[1] == volume[:, :, 1] + 0.5)
tiffwrite("copy.tif", `eye(2), ones(1, 3, 3)')
assert(numel(tiffread("copy.tif").slices) == 2)
tiffread("copy.tif", 1..2)   % error: cannot read the image "copy.tif": page 2 is outside 0..1
---
stack = tiffcreate("closed.tif")
tiffappend(stack, eye(2))
tiffclose(stack)
tiffappend(stack, eye(2))   % error: "closed.tif" has been closed
