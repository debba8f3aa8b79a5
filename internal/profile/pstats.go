package profile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
)

// builtinFile is the file of cProfile's built-in functions.
const builtinFile = "~"

// commonRoot is written above several roots, of which snakeviz would draw only one. It has no calls and no own time.
var commonRoot = Function{Name: "<all roots>"}

var errNotPstats = errors.New("it is marshalled Python data, but not a table of functions and their callers")

func decodePstats(data []byte) (*Profile, error) {
	object, err := unmarshal(data)
	if err != nil {
		return nil, err
	}
	r := pstatsReader{builder: builder{Profile: &Profile{Flat: &Table{}}}}
	var rows []pstatsRow
	for _, e := range object.(dict) {
		row, err := r.row(e)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	// Callers come second, so that functions keep the order of the file.
	for _, row := range rows {
		if err := r.addCallers(row); err != nil {
			return nil, err
		}
	}
	r.Flat.Edges = r.edges.list
	r.Uncounted = len(r.Functions) > 0 && !slices.ContainsFunc(r.Flat.Functions, func(f Figures) bool { return f.Calls > 0 })
	r.guessLibraries(isPythonLibrary)
	return r.Profile, nil
}

type pstatsReader struct {
	builder
	edges     edgeSet
	edgeCount int
}

type pstatsRow struct {
	function int
	Figures
	callers dict
}

// key returns the index of the function that a key names, or -1 for commonRoot.
func (r *pstatsReader) key(object any) (int, error) {
	key, _ := object.(tuple)
	if len(key) != 3 {
		return 0, errNotPstats
	}
	file, hasFile := key[0].(string)
	line, hasLine := key[1].(int64)
	name, hasName := key[2].(string)
	f := Function{name, file, int(line)}
	switch {
	case !hasFile || !hasLine || !hasName:
		return 0, errNotPstats
	case file == builtinFile && line == 0:
		f.File = ""
	case file == "": // the built-in functions of the module profile, under the name that Python prints
		r.nameBytes += len(name)
		f = Function{Name: fmt.Sprintf(":%d(%s)", line, name)}
	}
	if f == commonRoot {
		return -1, nil
	}
	index := r.function(f)
	if index == len(r.Flat.Functions) {
		r.Flat.Functions = append(r.Flat.Functions, Figures{})
	}
	return index, r.overflow()
}

func (r *pstatsReader) row(e entry) (row pstatsRow, err error) {
	value, _ := e.value.(tuple)
	if len(value) != 5 {
		return row, errNotPstats
	}
	if row.callers, _ = value[4].(dict); row.callers == nil {
		return row, errNotPstats
	}
	if r.edgeCount += len(row.callers); r.edgeCount > maxPaths {
		return row, fmt.Errorf("it has more than %d edges", maxPaths)
	}
	if row.function, err = r.key(e.key); err != nil || row.function < 0 {
		return pstatsRow{}, err
	}
	// A function has its primitive calls first, and an edge has them second.
	row.Figures, err = pstatsFigures(value[1], value[0], value[2], value[3])
	r.Flat.Functions[row.function].add(row.Figures)
	return row, err
}

func (r *pstatsReader) addCallers(row pstatsRow) error {
	for _, e := range row.callers {
		caller, err := r.key(e.key)
		if err != nil {
			return err
		}
		var figures Figures
		if calls, bare := e.value.(int64); bare {
			// Only primitive calls add to the cumulative time, and a recursive function has few.
			figures = Figures{calls, calls, scaled(row.Own, ratio(calls, row.Calls)), scaled(row.Cumulative, ratio(calls, row.Primitive))}
			r.Flat.EdgesEstimated = true
		} else if value, _ := e.value.(tuple); len(value) != 4 {
			return errNotPstats
		} else if figures, err = pstatsFigures(value[0], value[1], value[2], value[3]); err != nil {
			return err
		}
		if caller >= 0 {
			r.edges.add(caller, row.function, figures)
		}
	}
	return nil
}

func pstatsFigures(calls, primitive, own, cumulative any) (Figures, error) {
	var err error
	amount := func(object any, scale float64) int64 {
		number, isFloat := object.(float64)
		if whole, isInt := object.(int64); isInt {
			number = float64(whole)
		} else if !isFloat {
			err = errNotPstats
		}
		if !(math.Abs(number*scale) <= maxAmount) {
			err = fmt.Errorf("%g is not a time or a number of calls", number)
			return 0
		}
		// A calibrated profiler subtracts its overhead, and can end below zero.
		return int64(math.Round(max(number, 0) * scale))
	}
	figures := Figures{amount(calls, 1), amount(primitive, 1), time.Duration(amount(own, 1e9)), time.Duration(amount(cumulative, 1e9))}
	return figures, err
}

func isPythonLibrary(f Function) bool {
	file := strings.ReplaceAll(f.File, `\`, "/")
	return slices.ContainsFunc([]string{"/lib/python", "/Lib/", "/site-packages/", "/dist-packages/", "<frozen "},
		func(mark string) bool { return strings.Contains(file, mark) })
}

// Pstats is the Format of Python's cProfile. It keeps functions and their direct callers.
func Pstats(w io.Writer, p *Profile) error {
	if p.Unit != "" {
		return fmt.Errorf("pstats holds times, but this profile measures %q", p.Unit)
	}
	p, err := Merge(SameName, p) // a dict has each key once
	if err != nil {
		return err
	}
	key := func(f Function) tuple {
		if f.File == "" {
			return tuple{builtinFile, int64(0), f.Name}
		}
		return tuple{f.File, int64(f.Line), f.Name}
	}
	table := p.Table()
	callers := make([]dict, len(p.Functions))
	call := func(caller Function, e Edge) {
		callers[e.Callee] = append(callers[e.Callee], entry{key(caller), tuple{e.Calls, e.Primitive, e.Own.Seconds(), e.Cumulative.Seconds()}})
	}
	for _, edge := range table.Edges {
		call(p.Functions[edge.Caller], edge)
	}
	var rows dict
	if roots := table.roots(); len(roots) != 1 {
		for _, root := range roots {
			call(commonRoot, root)
		}
		rows = append(rows, entry{key(commonRoot), tuple{int64(0), int64(0), 0.0, p.Total().Seconds(), dict{}}})
	}
	for i, f := range table.Functions {
		rows = append(rows, entry{key(p.Functions[i]), tuple{f.Primitive, f.Calls, f.Own.Seconds(), f.Cumulative.Seconds(), callers[i]}})
	}
	_, err = w.Write(marshal(nil, rows))
	return err
}
