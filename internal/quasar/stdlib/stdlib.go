// Package stdlib holds the part of the library that is written in Quasar.
//
// Array algorithms are plain loop nests here, so that the compiler specialises them for each element
// type and device. Every function is visible without an import. An index from name to module lets the
// interpreter parse a module only when a program first uses it. A module has nothing but functions,
// and those whose names start with two underscores are not for programs to call.
package stdlib

import (
	"embed"
	"io/fs"
	"maps"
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

// Modules returns every module, in order of name.
func Modules() []*source.File { return loadModules() }

var loadModules = sync.OnceValue(func() []*source.File {
	names, err := fs.Glob(modules, "*.q")
	files := make([]*source.File, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		var text []byte
		text, err = modules.ReadFile(names[i])
		files[i] = source.NewFile("stdlib/"+names[i], string(text))
		files[i].Library = true
	}
	if err != nil {
		panic(err)
	}
	return files
})

var index = sync.OnceValue(func() map[string]*source.File {
	files := map[string]*source.File{}
	for _, file := range Modules() {
		for line := range strings.Lines(file.Text) {
			if name, defines := definedName(line); defines {
				files[name] = file
			}
		}
	}
	return files
})

// definedName reads a line of the form "function outputs = [kind] name[T](parameters)".
func definedName(line string) (string, bool) {
	if !strings.HasPrefix(line, "function ") {
		return "", false
	}
	_, rest, _ := strings.Cut(line, " = ")
	rest = rest[:strings.IndexAny(rest, "[(")]
	return rest[strings.LastIndexByte(rest, ' ')+1:], true
}

// Lookup returns the module that defines a function. It is the same File each time.
func Lookup(name string) (*source.File, bool) {
	file, found := index()[name]
	return file, found
}

// MakerOf returns the name that a module gives to the function which computes a constant, such as a table of filters.
func MakerOf(constant string) string { return "__constant_" + constant }

// Names lists the functions that programs may call, in order.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(index())), func(name string) bool { return strings.HasPrefix(name, "__") })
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
