package interp

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// forwarders holds, by its text, the file of each module that forwarded has needed.
var forwarders sync.Map

// forwarded returns the function that a call from Go should go to. Only a call in a program's text is offered to the
// accelerator, so a built-in function of a large array is called through a function that does nothing else.
func (t *thread) forwarded(fn value.Value, args []value.Value, names []string) value.Value {
	b := fn.Builtin()
	if b == nil || names != nil || t.options.Accelerator == nil || len(args) > numeric.MaxArgs ||
		!slices.ContainsFunc(args, t.isLarge) || !worksOnArrays(b.Name) {
		return fn
	}
	params := strings.Join([]string{"a", "b", "c"}[:len(args)], ", ")
	text := fmt.Sprintf("function y = __forward(%s)\n    y = %s(%[1]s)\nend\n", params, b.Name)
	file := source.NewFile("stdlib/"+b.Name, text)
	file.Library = true
	known, _ := forwarders.LoadOrStore(text, file)
	return t.standardModule(known.(*source.File)).Slots[0]
}
