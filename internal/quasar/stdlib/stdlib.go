// Package stdlib holds the part of the library that is written in Quasar.
//
// Array algorithms are plain loop nests here, so that the compiler specialises them for each element
// type and device. Every function is visible without an import. A generated index from name to module
// lets the interpreter read a module only when a program first uses it, so start-up does not grow with the
// library. A module has nothing but functions, and those whose names start with two underscores are not for
// programs to call.
//
// The comment above a function is its documentation. A new function needs the index and docs/library.md
// regenerated, and a case in bench/library/cases.txt, which both tests and times it; tests say so.
package stdlib

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/source"
)

// The functions that give the operators * and ^ their meaning on matrices.
const (
	MatrixProduct = "__matrix_product"
	MatrixPower   = "__matrix_power"
)

// PlainProduct multiplies two matrices that fit and have one element type. Compiled code has a faster way.
const PlainProduct = "__product"

//go:embed *.q
var modules embed.FS

// definition says which of moduleNames has a function.
type definition struct {
	name   string
	module int
}

var loaded [len(moduleNames)]struct {
	sync.Once
	file *source.File
}

func module(i int) *source.File {
	m := &loaded[i]
	m.Do(func() {
		text, err := modules.ReadFile(moduleNames[i])
		if err != nil {
			panic(err)
		}
		m.file = source.NewFile("stdlib/"+moduleNames[i], string(text))
		m.file.Library = true
	})
	return m.file
}

// Modules returns every module, in order of name.
func Modules() []*source.File {
	files := make([]*source.File, len(moduleNames))
	for i := range files {
		files[i] = module(i)
	}
	return files
}

// Lookup returns the module that defines a function. It is the same File each time.
func Lookup(name string) (*source.File, bool) {
	i, found := slices.BinarySearchFunc(index[:], name, func(d definition, name string) int { return strings.Compare(d.name, name) })
	if !found {
		return nil, false
	}
	return module(index[i].module), true
}

// MakerOf returns the name that a module gives to the function which computes a constant, such as a table of filters.
func MakerOf(constant string) string { return "__constant_" + constant }

// Names lists the functions that programs may call, in order.
func Names() []string {
	var names []string
	for _, d := range &index {
		if !strings.HasPrefix(d.name, "__") {
			names = append(names, d.name)
		}
	}
	return names
}

// IsStandardImport reports whether an import names one of Quasar's standard modules, in any case and
// under any folder. Such an import needs no file, and does nothing.
func IsStandardImport(name string) bool {
	return slices.Contains(standardImports, strings.ToLower(path.Base(strings.ReplaceAll(name, `\`, "/"))))
}

var standardImports = []string{
	"system.q", "linalg.q", "inttypes.q", "imfilter.q", "immedfilt.q", "immorphology.q", "imresize.q", "imboundary.q",
	"colortransform.q", "colored_noise.q", "multirestransforms.q", "dtcwt.q", "parallelblocks.q",
	"quasar.runtime.dll", "quasar.ui.dll", "quasar.video.dll", "sim2hdr.dll", "exr_lib.dll", "tiffio.dll",
}
