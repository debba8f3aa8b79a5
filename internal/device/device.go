// Package device is what the compiler needs from something that runs IR.
package device

import (
	"context"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
	"github.com/blazar-lang/blazar/internal/stage"
)

// Device turns IR into something that runs.
type Device interface {
	// Name is what --device calls it.
	Name() string
	// Describe says in one line what it runs on.
	Describe() string
	// Machine describes it to the builders of the matrix product and the FFT.
	Machine() kernel.Machine
	// Compile takes over a module that has been through the target-neutral passes.
	Compile(m *ir.Module, options Options) (Executable, error)
}

// Persistent is a Device whose executables can outlive the process.
type Persistent interface {
	Device
	// Identity is equal for two devices, in the same build of this program, only if they generate the same code.
	Identity() string
	// Save returns the bytes of what Compile returned. The places are those of the module before any pass.
	Save(e Executable, places *source.Places) ([]byte, error)
	// Load is the inverse of Save, given the places of a module with the same digest. The executable has no
	// remarks and no assembly.
	Load(data []byte, places *source.Places) (Executable, error)
}

// Host is a Device that runs in this process and on Go's memory, so that an algorithm in Go can leave its inner loops to it.
type Host interface {
	Device
	// Share calls work for each piece, on the device's threads.
	Share(pieces int, work func(worker, piece int))
	// Launching names the passes that start threads.
	Launching() []string
	// Routine returns a cheap way to call code that was compiled without those passes. Its entry function must end
	// within milliseconds, give no result, never fail, and allocate only small arrays of bounded size.
	// A buffer is passed as the address of any element on Go's heap, which the caller keeps alive.
	Routine(e Executable) func(args []uint64) error
}

// Choosy is a Device that some target-neutral passes would harm.
type Choosy interface {
	Device
	// Declined names those passes.
	Declined() []string
}

// Asynchronous is a Device that may still be working when Run has returned.
type Asynchronous interface {
	Device
	// Wait returns when all that has been launched is done.
	Wait(ctx context.Context) error
}

// Options say how to compile a module.
type Options struct {
	// Disabled names the optional passes to leave out.
	Disabled []string
	// Verify checks the IR after every pass, and not only after the last.
	Verify bool
	// Profile makes code that reports to Call.Profile. It cannot be saved.
	Profile bool
	// Clock, if set, times the stages of one compilation.
	Clock *stage.Clock
}

// Executable is a compiled module. It may run from several goroutines at once.
type Executable interface {
	// Run calls the entry function. A failure of the program is a *Failure; a cancelled
	// context and a service give their own errors.
	Run(ctx context.Context, call *Call) ([]Value, error)
	// Remarks says what the device did with each loop.
	Remarks() []ir.Remark
	// Assembly lists the generated code, if there is any.
	Assembly() string
}

// Value is a scalar, or a buffer if its IR type says so. An empty constant buffer has nil Storage.
type Value struct {
	Bits    ir.Bits
	Storage *array.Storage
}

// Call is one run of an Executable.
type Call struct {
	Args []Value
	// Given lists the arguments whose buffers the caller no longer holds. Run may clear them, so that they are
	// freed as soon as the code is done with them. It never reuses one, since others may still refer to it.
	Given []int
	// Handles holds, by address, the buffers that the code may resolve, and gains those that it takes
	// a handle of. It may be nil if the code does neither.
	Handles map[uintptr]*array.Storage
	// Alone keeps the call's loops on the calling thread, for a caller that has work of its own for the other cores.
	Alone bool
	// Profile, if set, is told what the call does.
	Profile *record.Region
	// Serve answers the code's services, on the goroutine that called Run. It may keep the buffers that it is given.
	Serve func(id int, args []Value) ([]Value, error)
}

// Failure is an error of the running program.
type Failure struct {
	Site    *source.Site
	Message string
}

func (f *Failure) Error() string { return f.Message }

// Check is what an OpCheck says when it fails: pieces of text around numbers of these types.
type Check struct {
	Site   *source.Site
	Pieces []string
	Types  []ir.Type
}

// CheckOf describes an OpCheck.
func CheckOf(v *ir.Value) Check { return Check{v.Site, v.Aux.([]string), ir.TypesOf(v.Args[1:])} }

// Failure returns the failure of the check, given the values of its numbers.
func (c Check) Failure(numbers []ir.Bits) *Failure {
	var text strings.Builder
	for i, piece := range c.Pieces {
		text.WriteString(piece)
		if i < len(numbers) {
			text.WriteString(numbers[i].Canonical(c.Types[i]).Format(c.Types[i]))
		}
	}
	return &Failure{Site: c.Site, Message: text.String()}
}

// TooDeep returns the failure of a function that has no stack left to run on.
func TooDeep(f *ir.Func) *Failure {
	return &Failure{Site: f.Site, Message: "recursion is too deep: the calls have used up the stack"}
}
