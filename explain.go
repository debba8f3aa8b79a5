package blazar

import (
	"context"
	"io"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/source"
)

// Explanation is what the compiler did with a program during one run.
type Explanation struct {
	// Remarks are in order of file and line.
	Remarks []Remark
	// Listings are in order of compilation.
	Listings []Listing
}

// Line is a line of a program.
type Line struct {
	File   string
	Number int
	Text   string
}

// Remark says what became of the loops, kernels and array expressions that start on a line.
type Remark struct {
	Line Line
	Text string
}

// Listing is the code for the region that starts on a line: its IR after the passes that all devices share,
// and the assembly if the device has any.
type Listing struct {
	Line         Line
	IR, Assembly string
}

func lineOf(span source.Span) Line {
	number, _ := span.Position()
	return Line{span.File.Name, number, span.File.Line(number)}
}

func remarksOf(accelerator *region.Accelerator) (remarks []Remark) {
	for _, r := range accelerator.Remarks() {
		remarks = append(remarks, Remark{lineOf(r.Span), r.Text})
	}
	return remarks
}

// Explain runs the program without its output and figures, and compiles every loop and kernel that it reaches,
// however small. If the program fails, the explanation covers the run up to there.
func (p *Program) Explain(ctx context.Context, args []string, options Options) (*Explanation, error) {
	optimised := map[device.Executable]string{}
	observed, err := options.compiler(compiler.Options{Observe: func(e device.Executable, text string) { optimised[e] = text }})
	if err != nil {
		return &Explanation{}, err
	}
	options.Stdout = io.Discard
	e := engineWith(options, observed, region.EveryLoop)
	e.library.DiscardFigures = true
	err = p.run(ctx, args, e, e.newInterpreter(p.dir()))
	accelerator := e.accelerators[0]

	explanation := &Explanation{Remarks: remarksOf(accelerator)}
	for _, c := range accelerator.Compiled() {
		explanation.Listings = append(explanation.Listings, Listing{lineOf(c.Span), optimised[c.Executable], c.Executable.Assembly()})
	}
	return explanation, err
}
