package blazar

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/source"
)

// findings shows what a checked run finds, as it does.
type findings struct{ faults atomic.Int64 }

func (f *findings) show(out io.Writer, d *source.Diagnostic) {
	if d.Severity == source.Error {
		f.faults.Add(1)
	}
	_, _ = io.WriteString(out, d.Render()+"\n") // the count still fails the run
}

// err returns nil unless there has been more than warnings.
func (f *findings) err() error {
	switch n := f.faults.Load(); n {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("the check found %d fault", n)
	default:
		return fmt.Errorf("the check found %d faults", n)
	}
}
