package main

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestFillingTheMemoryIsAnError(t *testing.T) {
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector needs more memory than the limit")
	}
	for name, text := range map[string]string{
		"strfind": "s = \"a\"; for i = 1..26; s = s + s; end\nx = strfind(s, \"a\")",
		"lincell": "c = `1'; for i = 1..30; c = `c, c'; end\nx = lincell(c)",
		"horzcat": "v = ones(1000000)\nwhile 1; v = horzcat(v, v); end",
	} {
		t.Run(name, func(t *testing.T) {
			const script = "ulimit -d 500000 && GOMAXPROCS=2 BLAZAR_COMPILE=never exec blazar run main.q"
			output, _ := newSandbox(t, text).command("sh", "-c", script).CombinedOutput()
			if first, _, _ := strings.Cut(string(output), "\n"); !strings.HasPrefix(first, "main.q:2:") || !strings.Contains(first, "out of memory") {
				t.Error(first)
			}
		})
	}
}
