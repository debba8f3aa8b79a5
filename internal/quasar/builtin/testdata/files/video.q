v = vidcreate("a.mkv", 10)
for k = 0..4
    vidwriteframe(v, 10 * k * ones(4, 6, 3))
end
vidclose(v)
s = vidopen("a.mkv")
assert(s.frame_width == 6 && s.frame_height == 4 && s.avg_frame_rate == 10 && s.duration_sec == 0.5 && s.bits_per_color == 8)
count = 0
while vidreadframe(s)
    assert(float(s.rgb_data) == 10 * count * ones(4, 6, 3) && s.pts == count / 10)
    count += 1
end
vidseek(s, 0.3)
assert(count == 5 && vidreadframe(s) && s.rgb_data[0, 0, 0] == 30)
vidwriteframe(s, eye(2))   % error: must come from vidcreate
