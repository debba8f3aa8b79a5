package gputest

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// CheckConstants requires each line of a Go file like "name = 5 // SOME_NAME" to agree with a vendor's header, and
// returns how many there are. The flags are for g++.
func CheckConstants(t *testing.T, path, header string, flags ...string) int {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	compile := func(source string) error {
		command := exec.CommandContext(t.Context(), "g++", append(flags, "-fsyntax-only", "-include", header, "-x", "c++", "-")...)
		command.Stdin = strings.NewReader(source)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		return nil
	}
	Need(t, compile(""))
	var source strings.Builder
	constants := regexp.MustCompile(`(?m)= (\S+) +// (C[A-Z0-9_]+)$`).FindAllStringSubmatch(string(text), -1)
	for _, c := range constants {
		fmt.Fprintf(&source, "static_assert(%s == %s, %[1]q);\n", c[2], c[1])
	}
	if err := compile(source.String()); err != nil {
		t.Error(err)
	}
	return len(constants)
}
