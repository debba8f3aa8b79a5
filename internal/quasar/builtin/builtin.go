// Package builtin is the part of the library that is written in Go: the primitives that the compiler
// also knows, and all that is dynamic or reaches outside the program.
//
// Each function is a row of one table. Its signature gives the name, the arity and the kind of each
// parameter, which are checked in one place, and with its one line of documentation makes docs/library.md.
// The table is built on first use. Element-wise functions are in package numeric, and array algorithms
// in package stdlib.
package builtin

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Options adjusts a run. The embedder supplies it as the thread's State under OptionsKey.
type Options struct {
	// Figures is the folder that figures are written to. If it is empty, a new one is made and named
	// on standard error.
	Figures string
	// Screen, if set, shows figures as they change, and brings the events of forms.
	Screen *figure.Screen
	// DiscardFigures keeps figures from being written at all.
	DiscardFigures bool
	// Seed chooses the numbers of rand and randn.
	Seed uint64
}

// OptionsKey is the key under which a thread's State holds an Options.
type OptionsKey struct{}

func optionsOf(t value.Thread) Options {
	return t.State(OptionsKey{}, func() any { return Options{} }).(Options)
}

// stateOf returns the run's one T, made by create on first use.
func stateOf[T any](t value.Thread, create func() *T) *T {
	return t.State((*T)(nil), func() any { return create() }).(*T)
}

// row describes a function or a method. See parseSignature for the form of a signature.
type row struct {
	signature string
	run       func(call) (value.Value, error)
	doc       string
}

type section struct {
	title string
	rows  []row
}

func table() []section {
	return []section{
		{"Arrays", arrayRows()},
		{"Types and cells", typeRows()},
		{"Reductions and searching", append(reductionRows(), searchRows()...)},
		{"Random numbers", randomRows()},
		{"Fourier transforms", fourierRows()},
		{"Errors, time and blocks", controlRows()},
		{"Text", append(textRows(), stringRows()...)},
		{"Image files", append(imageRows(), stackRows()...)},
		{"Video", videoRows()},
		{"Arrays and tables in files", append(archiveRows(), csvRows()...)},
		{"Markov logic", markovRows()},
		{"Files and folders", append(streamRows(), pathRows()...)},
		{"Kaldi networks and tables", append(networkRows(), arkRows()...)},
		{"Figures and forms", figureRows()},
	}
}

var functions = sync.OnceValue(func() map[string]*value.Builtin {
	byName := map[string]*value.Builtin{}
	for _, section := range table() {
		for _, row := range section.rows {
			function := row.bind(nil)
			byName[function.Name] = function
		}
	}
	for _, row := range factorisationRows() {
		function := row.bind(nil)
		byName[function.Name] = function
	}
	for _, p := range primitives() {
		function := p.row().bind(nil)
		byName[function.Name] = function
	}
	return byName
})

var constants = map[string]float64{"pi": math.Pi}

// Lookup returns the function of that name. It is the same Builtin each time. Here min and max take
// one argument; with two they are element-wise, and belong to package numeric.
func Lookup(name string) (*value.Builtin, bool) {
	function, found := functions()[name]
	return function, found
}

// Constant returns the constant of that name, for a program whose scalar is of the given type.
func Constant(name string, scalar array.Elem) (value.Value, bool) {
	x, found := constants[name]
	return value.Scalar(scalar, x), found
}

// Names lists the functions and constants, in order.
func Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(functions())), maps.Keys(constants))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "__") })
}

// AlongDimension returns the function of package stdlib that does the work of sum, prod or mean when
// a second argument names a dimension. It takes the same two arguments.
func AlongDimension(name string) string { return "__" + name + "_along" }
