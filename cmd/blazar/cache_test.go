package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const blurs = `function [] = __kernel__ blur(x : cube'mirror, y : cube, pos : ivec3)
    y[pos] = x[pos - [1, 0, 0]] + x[pos] + x[pos + [0, 1, 0]]
end
function [] = blur_size(k)
    x = ones(100 + 3*k, 260 - k, 3)
    y = zeros(size(x))
    parallel_do(size(y), x, y, blur)
    print sum(y .* x)
end
`

const manyLoopsCount = 12

// manyLoops returns a program with loops that all need code of their own.
func manyLoops() string {
	var text strings.Builder
	for k := range manyLoopsCount {
		fmt.Fprintf(&text, "function s = f%d(n)\n s = 0\n for i = 1..n\n  s += mod(i, %d)\n end\nend\nprint f%[1]d(200000)\n", k, k+2)
	}
	return text.String()
}

// sandbox is a program and a cache in a folder of their own.
type sandbox struct {
	*testing.T
	dir, cache string
}

func newSandbox(t *testing.T, program string) sandbox {
	t.Parallel()
	s := sandbox{T: t, dir: t.TempDir()}
	s.write(program)
	s.cache = "off" // trying a GPU would leave entries
	devices, err := s.command("blazar", "devices").Output()
	s.cache = filepath.Join(s.dir, "cache")
	if s.must(err); !strings.HasPrefix(string(devices), "cpu") {
		t.Skip("only native code is kept")
	}
	return s
}

func (s sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(s.Context(), name, args...)
	command.Dir, command.Env = s.dir, []string{"BLAZAR_CACHE=" + s.cache, "PATH=" + os.Getenv("PATH")}
	return command
}

func (s sandbox) write(program string) {
	s.must(os.WriteFile(filepath.Join(s.dir, "main.q"), []byte(program), 0o644))
}

func (s sandbox) program() *exec.Cmd { return s.command("blazar", "run", "--timings", "main.q") }

var onlyTimings = regexp.MustCompile(`\Atimings: .* (\d+) misses\n\z`)

// run requires a command to succeed without a word of complaint.
func (s sandbox) run(command *exec.Cmd) (output string, misses int) {
	s.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, err := command.Output()
	match := onlyTimings.FindStringSubmatch(stderr.String())
	if err != nil || match == nil {
		s.Errorf("%s: %v\n%s", command, err, &stderr)
		return "", 0
	}
	misses, _ = strconv.Atoi(match[1])
	return string(stdout), misses
}

// expect runs manyLoops, checks its output, and returns the misses.
func (s sandbox) expect(command *exec.Cmd) int {
	s.Helper()
	var want strings.Builder
	for k := range manyLoopsCount {
		sum := 0
		for i := 1; i <= 200000; i++ {
			sum += i % (k + 2)
		}
		fmt.Fprintln(&want, sum)
	}
	got, misses := s.run(command)
	if got != want.String() {
		s.Errorf("got\n%swant\n%s", got, &want)
	}
	return misses
}

func (s sandbox) expectMisses(command *exec.Cmd, want int) {
	s.Helper()
	if got := s.expect(command); got != want {
		s.Errorf("%d misses, want %d", got, want)
	}
}

func (s sandbox) files() []string {
	paths, err := filepath.Glob(filepath.Join(s.cache, "*"))
	s.must(err)
	return paths
}

func TestManySizesCompileNoMoreThanTwo(t *testing.T) {
	for name, calls := range map[string]func(sizes int) string{
		"in a loop":  func(sizes int) string { return fmt.Sprintf("for k = 1..%d\n blur_size(k)\nend\n", sizes) },
		"one by one": func(sizes int) string { return "k = 0\n" + strings.Repeat("k += 1\nblur_size(k)\n", sizes) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, blurs+calls(2))
			s.cache = "off"
			_, forTwo := s.run(s.program())
			s.write(blurs + calls(100))
			if _, forMany := s.run(s.program()); forTwo == 0 || forMany > forTwo {
				t.Errorf("two sizes compile %d times, and a hundred %d", forTwo, forMany)
			}
		})
	}
}

func TestProcessesShareACache(t *testing.T) {
	s := newSandbox(t, manyLoops())
	var processes sync.WaitGroup
	for range 8 {
		processes.Go(func() { s.expect(s.program()) })
	}
	processes.Wait()
	s.expectMisses(s.program(), 0)
}

func TestKilledWriters(t *testing.T) {
	s := newSandbox(t, manyLoops())
	for files := 1; files < manyLoopsCount; files += 2 {
		s.must(os.RemoveAll(s.cache))
		victim := s.program()
		s.must(victim.Start())
		// A file that has just appeared is often still being written.
		for start := time.Now(); len(s.files()) <= files && time.Since(start) < 10*time.Second; {
			time.Sleep(20 * time.Microsecond)
		}
		s.must(victim.Process.Kill())
		_ = victim.Wait() // it fails, unless it was done
		s.expect(s.program())
	}
	s.expectMisses(s.program(), 0)
}

func TestDamagedEntries(t *testing.T) {
	s := newSandbox(t, manyLoops())
	s.expectMisses(s.program(), manyLoopsCount)
	for i, path := range s.files() {
		content, err := os.ReadFile(path)
		s.must(err)
		if content[len(content)/2] ^= 1; i%2 == 0 {
			content = content[:len(content)*i/20]
		}
		s.must(os.WriteFile(path, content, 0o600))
	}
	s.expectMisses(s.program(), manyLoopsCount)
	s.expectMisses(s.program(), 0)
}

func TestReadOnlyFolder(t *testing.T) {
	s := newSandbox(t, manyLoops())
	program := s.program
	if os.Geteuid() == 0 { // root may write anywhere, so the runs are another user's, with a copy that this user can reach
		const nobody = 65534
		s.must(os.Chmod(filepath.Dir(s.dir), 0o755))
		s.must(s.command("cp", "-L", s.program().Path, "blazar").Run())
		s.must(os.Chown(s.dir, nobody, nobody))
		program = func() *exec.Cmd {
			command := s.program()
			command.Path = filepath.Join(s.dir, "blazar")
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			return command
		}
	}
	s.expectMisses(program(), manyLoopsCount)
	for _, path := range s.files()[:3] {
		s.must(os.Remove(path))
	}
	s.must(os.Chmod(s.cache, 0o500))
	defer func() { s.must(os.Chmod(s.cache, 0o700)) }()
	if misses := s.expect(program()); misses == 0 || misses > 3 || s.expect(program()) != misses {
		t.Errorf("%d misses: the remaining entries should serve, and none be added", misses)
	}
}

func TestFolderThatCannotBeMade(t *testing.T) {
	s := newSandbox(t, manyLoops())
	s.cache = filepath.Join(s.dir, "main.q", "cache")
	s.expectMisses(s.program(), manyLoopsCount)
}

func TestFullDisk(t *testing.T) {
	s := newSandbox(t, manyLoops())
	for _, blocks := range []string{"0", "1"} { // a limit on files makes writes fail at once, or halfway
		s.expect(s.command("sh", "-c", "ulimit -f "+blocks+" && exec blazar run --timings main.q"))
	}
	if left, _ := filepath.Glob(filepath.Join(s.cache, "*.*.*")); left != nil {
		t.Errorf("half-written files are left: %v", left)
	}
	s.expect(s.program())
	s.expectMisses(s.program(), 0)
}

func TestFolderStaysWithinItsSize(t *testing.T) {
	s := newSandbox(t, manyLoops())
	for range 3 {
		command := s.program()
		command.Env = append(command.Env, "BLAZAR_CACHE_SIZE=24K")
		if s.expect(command); len(s.files()) < 2 || len(s.files()) > 24/4+1 {
			t.Errorf("the folder holds %d files", len(s.files()))
		}
	}
}

func TestAnotherBuildStartsAfresh(t *testing.T) {
	s := newSandbox(t, manyLoops())
	s.expectMisses(s.program(), manyLoopsCount)
	other := s.program()
	s.must(s.command("sh", "-c", `cp -pL "$0" blazar && echo >> blazar`, other.Path).Run())
	other.Path = filepath.Join(s.dir, "blazar")
	s.expectMisses(other, manyLoopsCount)
}
