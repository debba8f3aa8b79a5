package runner

import (
	"context"
	"strings"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// profiler records each node as a line of the model, and as a kernel with its name. A nil one only does the work.
type profiler struct {
	cursor   *record.Cursor
	compiler *compiler.Compiler
	start    *source.Site
	entry    *record.Line
	region   *record.Region
	sites    map[*model.Node]*source.Site
}

func newProfiler(net *model.Net, o Options) *profiler {
	if o.Profile == nil {
		return nil
	}
	header := source.Span{File: net.Config} // the line <Nnet3>
	p := &profiler{cursor: o.Profile, compiler: o.Compiler, start: &source.Site{Span: header}, sites: map[*model.Node]*source.Site{}}
	p.entry = p.cursor.Root().Call(p.cursor.Function(net, "network", header))
	defer p.cursor.Move(p.cursor.At())
	p.cursor.Move(p.entry)
	p.region = p.cursor.Region(net, p.start)
	p.region.Probes(&record.Layout{}, 0) // the code has no marks, since each command is clocked
	return p
}

// compiling charges work to the compiler.
func (p *profiler) compiling(work func() error) (err error) {
	if p == nil {
		return work()
	}
	defer p.cursor.Move(p.cursor.At())
	p.cursor.Move(p.entry)
	misses := p.compiler.Timings().Misses
	p.cursor.Compile(p.start, func() bool {
		err = work()
		return p.compiler.Timings().Misses > misses
	})
	return err
}

// chore charges the time to something that is no node, until the function that it returns is called.
func (p *profiler) chore(name string) (end func()) {
	if p == nil {
		return func() {}
	}
	back := p.cursor.At()
	p.cursor.Move(p.cursor.Root().Call(p.cursor.Function(name, name, source.Span{})))
	return func() { p.cursor.Move(back) }
}

// run runs a command, and waits for it.
func (p *profiler) run(ctx context.Context, c lower.Command, call *device.Call) error {
	code := c.Step.Kernel.Code
	if p == nil {
		_, err := code.Run(ctx, call)
		return err
	}
	defer p.cursor.Move(p.cursor.At())
	p.cursor.Move(p.region.Own())
	launch, start := record.Launch{Site: p.siteOf(c.Step.Node()), Device: p.compiler.Device().Name()}, p.cursor.Now()
	_, err := code.Run(ctx, call)
	if gpu, ok := p.compiler.Device().(device.Asynchronous); ok && err == nil {
		launch.OnGPU, err = true, gpu.Wait(ctx)
	}
	launch.Time = p.cursor.Now() - start
	launch.Flops, launch.Bytes = c.Cost()
	p.region.Ran(launch)
	return err
}

// siteOf points at a node's name, which reports then give to its kernel.
func (p *profiler) siteOf(node *model.Node) *source.Site {
	if p.sites[node] == nil {
		span := node.Span
		if before, _, found := strings.Cut(span.Text(), "name="+node.Name); found {
			span.Start += int32(len(before) + len("name="))
			span.End = span.Start + int32(len(node.Name))
		}
		p.sites[node] = &source.Site{Span: span}
	}
	return p.sites[node]
}
