package record

import (
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/source"
)

func TestADevicesCompilerAndLatencyStayOffTheRegionsLine(t *testing.T) {
	file := source.NewFile("a.q", "first\nsecond\n")
	recorder := Start()
	c := recorder.NewCursor()
	c.Move(c.Root().Call(c.Function("main", "main", source.Span{File: file, End: 5})))
	kernel := &source.Site{Span: source.Span{File: file, Start: 6, End: 12}, Function: "main"}
	r := c.Region("region", &source.Site{Span: source.Span{File: file, End: 5}, Function: "main"})
	c.Move(nil)
	recorder.Stop()

	r.Probes(&Layout{}, 0)
	r.own.spent[interpreting] = 10 * time.Second
	r.Prepared(7 * time.Second)
	r.Ran(Launch{Site: kernel, Time: 2 * time.Second, Latency: time.Second})
	r.spread()
	compiler := c.root.callee(c.compiler()).entry
	if got, launched := compiler.spent[compiling], r.Line(kernel).spent[vectors]; got != 7*time.Second || launched != 3*time.Second {
		t.Errorf("the compiler has %v and the launch %v, and not 7s and 3s", got, launched)
	}
}
