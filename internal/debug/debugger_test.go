package debug_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/debug"
)

const sums = `
function y = square(x)
    y = x * x % square
end % squared

function [] = main() % header
    total = 0 % first
    twice = x -> 2 * x % lambda
    for i = 1..3 % loop

        % a comment % blank
        total += square(i) + square(0) % add
    end % round
    total = twice(total +
        0) % continued
    print total % print
end % last
`

func TestSteps(t *testing.T) {
	s := newSession(t, sums)
	s.StopOnEntry()
	if s.start().expect("first"); s.event.Reason != debug.AtEntry {
		t.Errorf("the reason is %s", s.event.Reason)
	}
	s.move(debug.StepOver, "lambda", "loop", "add", "round", "add")
	s.move(debug.StepIn, "square < add", "squared < add", "square < add")
	s.checkLocals(0, "x=0")
	s.checkLocals(1, "total=1; twice=function <lambda>; i=2")
	s.move(debug.StepOut, "round")
	s.move(debug.StepIn, "add", "square < add")
	s.move(debug.StepOver, "squared < add", "round", "")
	s.move(debug.StepIn, "lambda < ")
	s.move(debug.StepOver, "print", "last", "ended")
}

func TestBreakpointsFindCode(t *testing.T) {
	s := newSession(t, sums)
	s.StopOnEntry()
	s.start().expect("first")
	for asked, want := range map[int]int{
		1: s.line("square"), s.line("header"): s.line("first"), s.line("loop") + 1: s.line("add"),
		s.line("round"): s.line("round"), s.line("continued"): s.line("continued") - 1,
	} {
		if got := s.SetBreakpoints(s.path, []debug.Breakpoint{{Line: asked}})[0]; got.Line != want || got.Problem != nil {
			t.Errorf("one on line %d is %+v, want line %d", asked, got, want)
		}
	}
	for want, b := range map[string]debug.Breakpoint{
		"no code": {Line: 99}, "== compares": {Line: 3, Condition: "x = 2"}, "expected": {Line: 3, Condition: "x +"}, "no hit count": {Line: 3, Hits: "often"},
	} {
		if got := s.SetBreakpoints(s.path, []debug.Breakpoint{b})[0].Problem; !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%+v has the problem %v, want %q", b, got, want)
		}
	}
	if got := s.SetBreakpoints(s.write("other.q", "x = 1\n"), []debug.Breakpoint{{Line: 1}})[0].Problem; got == nil {
		t.Error("a file that is not imported takes a breakpoint")
	}
	s.finish("28\n")
}

func TestConditionsCountsAndMessages(t *testing.T) {
	s := newSession(t, "for i = 0..99; x = i; end % loop\nprint x % print\n")
	s.SetBreakpoints(s.path, []debug.Breakpoint{
		{Line: 1, Condition: "mod(i, 10) == 3", Hits: "%4"}, {Line: 1, Hits: ">=99", Message: "i is {i}, {\"and\"} {j} {"}, {Line: 2, Condition: "y > 0"},
	})
	s.start().expect("loop")
	s.check("i", "33")
	s.move(debug.Continue, "loop")
	s.check("i", "73")
	if s.move(debug.Continue, "print"); !strings.Contains(s.event.Text, "`y` is not defined") {
		t.Errorf("a faulty condition stops with %+v", s.event)
	}
	if want := "i is 98, and <`j` is not defined> {\ni is 99"; !strings.HasPrefix(s.written(), want) {
		t.Errorf("the log is\n%s", s.written())
	}
}

func TestBreakpointInAnImport(t *testing.T) {
	s := newSession(t, "import \"lib.q\"\nprint scaled(2) % call\n")
	s.SetBreakpoints(s.write("lib.q", "factor = 5\nother = 7\nfunction y = scaled(x)\n    y = factor * x % inside\nend\n"), []debug.Breakpoint{{Line: 4}})
	s.start().expect("inside < call")
	s.check("other + x", "9", "x = 3", "")
	s.finish("15\n")
}

func TestConsole(t *testing.T) {
	s := newSession(t, sums).breakAt("print").start()
	s.expect("print")
	s.check(
		"square(total)", "784", "kept = [1, 2, 3]", "", "kept[1] = 5; kept", "[1, 5, 3]",
		"for k = 1..4; total += k; end", "", "totl", "error: `totl` is not defined; did you mean `total`?",
		"kept[7]", "error: index 7 is outside an array of size 1x3", "print \"said\"", "", "eye(2)", "[[1, 0], [0, 1]]",
	)
	if got := s.evaluate(0, "total = 0", false); !strings.HasPrefix(got, "error: ") {
		t.Errorf("a watch that assigns gives %q", got)
	}
	s.inspect(func(stop *debug.Stop) {
		if start, names, _ := stop.Complete(0, "1 + tw"); start != 4 || !slices.Contains(names, "twice") {
			t.Errorf("it completes from %d with %v", start, names)
		}
	})
	s.finish("said\n38\n")
}

func TestPauseEndsAnEvaluation(t *testing.T) {
	s := newSession(t, sums).breakAt("print").start()
	s.expect("print")
	go func() {
		<-s.printed
		s.Pause()
	}()
	s.check("print 0; while true; total += 0; end", "error: interrupted")
	s.finish("0\n28\n")
}

func TestPartsOfVariables(t *testing.T) {
	s := newSession(t, "o = object()\no.grid = reshape(0..23, [2, 3, 4])\no.list = `\"a\", 0..99'\nprint 0 % stop\n").breakAt("stop").start()
	s.expect("stop")
	var parts []debug.Variable
	s.inspect(func(stop *debug.Stop) {
		o, _ := stop.Evaluate(0, "o", false)
		plane, list := o.Fields()[0].Items(1, 5), o.Fields()[1].Items(0, 5)
		row := plane[0].Items(2, 1)
		parts = slices.Concat(plane, row, row[0].Items(3, 1), list, list[1].Items(99, 9))
	})
	if got, want := listed(parts), `[1]=3x4; [2]=[20, 21, 22, 23]; [3]=23; [0]="a"; [1]=[0, 1, 2, 3, 4, 5, 6, 7, … 100 in all]; [99]=99`; got != want {
		t.Errorf("the parts are\n%s\nwant\n%s", got, want)
	}
	s.check("sum("+parts[1].Expression+")", "86", parts[2].Expression, "23", parts[5].Expression, "99")
}

// endless has loops that run as compiled code until a variable is changed. Each prints once it has become hot.
var endless = map[string]string{
	"while":   "n = 0\nwhile limit > 0\n    n += 1 % body\n    if n == 5000000; print 0; end\nend\n",
	"counted": "n = 0\nwhile n <= 2000000000\n    n = n + 1 % body\n    if n == 5000000; print 0; end\n    if limit == 0; break; end\nend\n",
	"down":    "n = 2000000000\nwhile n >= 0\n    n -= 1 % body\n    if n == 1995000000; print 0; end\n    if limit == 0; break; end\nend\n",
	"repeat":  "n = 0\nrepeat\n    n += 1 % body\n    if n == 5000000; print 0; end\nuntil limit == 0\n",
	"for":     "n = 0\nfor i = 0..2000000000\n    n += limit % body\n    if i == 5000000; print 0; end\n    if limit == 0; break; end\nend\n",
	"nested":  "n = 0\nfor k = 1..1000\n    for i = 0..2000000000\n        n += 1 % body\n        if n == 5000000; print 0; end\n        if limit == 0; break; end\n    end\nend\n",
	"stuck":   "n = 0\nfor k = 1..100000\n    while limit > 0\n        n += 1 % body\n        if n == 5000000; print 0; end\n    end\nend\n",
	"called": "function n = count(x, limit)\n    n = 0\n    while limit > 0\n        n += int(x[0]) % body\n        if n == 5000000; print 0; end\n    end\nend\n" +
		"x = ones(1000, 1000)\ny = count(x, 1) * x\nlimit = 0 * int(y[0])\n",
}

func TestCompiledLoopsCanBeStopped(t *testing.T) {
	for name, loop := range endless {
		for way, stop := range map[string]func(*session){"pause": (*session).Pause, "breakpoint": func(s *session) { s.breakAt("body") }} {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				s := newSession(t, "limit = 1\n"+loop+"print limit\n").start()
				<-s.printed
				stop(s)
				if place := s.next(); !strings.HasPrefix(place, "body") {
					t.Fatalf("it is at %q", place)
				}
				s.check("n >= 5000000", "1", "limit = 0", "")
				if s.finish("0\n0\n"); s.timings.Misses == 0 {
					t.Error("nothing was compiled")
				}
			})
		}
	}
}

func TestCodeWithoutABreakpointStaysCompiled(t *testing.T) {
	s := newSession(t, `
x = ones(300, 300)
for round = 1..2
    total = 0
    for i = 0..299
        for j = 0..299
            unread = x[i, j] + round
            total += int(unread)
            if total < 0
                print "never" % rare
            end
        end
    end
end % round
`).breakAt("rare", "round").start()
	s.expect("round")
	s.check("total", "180000", "unread", "error: `unread` is optimised away: compiled code has not stored it")
	s.move(debug.Continue, "round")
	s.check("total", "270000")
	if s.finish(""); s.timings.Misses == 0 {
		t.Error("nothing was compiled")
	}
}

func TestEndingARunAtAStopRunsNothingMore(t *testing.T) {
	s := newSession(t, "print 1 % stop\n").breakAt("stop").start()
	s.expect("stop")
	s.cancel()
	if s.expect("ended"); !errors.Is(s.err, context.Canceled) || s.written() != "" {
		t.Errorf("it ends with %v and prints %q", s.err, s.written())
	}
	if err := s.Resume(debug.Continue, func() {}); !errors.Is(err, debug.ErrRunning) {
		t.Errorf("resuming gives %v", err)
	}
}

const failing = `
function y = at(x, k)
    y = x[k] % read
end
x = zeros(100000)
try
    at(x, -1) % tried
catch e
end
for i = 0..99999
    x[i] = at(x, i + int(x[i]) + 1) % call
end
`

func TestStopOnError(t *testing.T) {
	s := newSession(t, failing)
	s.SetCatch(debug.CatchAll)
	s.start().expect("read < tried")
	s.checkLocals(0, "x=[0, 0, 0, 0, 0, 0, 0, 0, … 100000 in all]; k=-1")
	if s.move(debug.Continue, "read < call"); s.event.Reason != debug.OnError || !strings.Contains(s.event.Text, "index 100000") {
		t.Errorf("the event is %+v", s.event)
	}
	s.checkLocals(0, "x=[0, 0, 0, 0, 0, 0, 0, 0, … 100000 in all]; k=100000; y=<optimised away>")
	if got := s.evaluate(1, "i", false); got != "99999" {
		t.Errorf("the counter of the compiled loop is %s", got)
	}
	if s.move(debug.Continue, "ended"); s.err == nil || !strings.HasSuffix(s.err.Error(), "size 1x100000") {
		t.Errorf("it ends with %q", s.err)
	}

	newSession(t, failing).start().expect("read < call")
	s = newSession(t, failing)
	s.SetCatch(debug.CatchNone)
	s.start().expect("ended")
}
