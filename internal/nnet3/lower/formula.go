package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

type formulaKind uint8

const (
	number    formulaKind = iota // value
	read                         // the columns of an access, from column on
	broadcast                    // one column of an access
	gather                       // for each column, op over a list of the access's columns, or of their squares
	sums                         // what the stage's matrix product gives
	linear                       // args[0]·scale + offset, for each column; either may be nil
	operation                    // op of the args
	function                     // math of args[0]
	reduction                    // op over the width columns of args[0], in every column
)

// formula gives a number for each column of a part of a row. It never changes, and may share its arguments.
type formula struct {
	kind formulaKind
	args []*formula
	// size counts the formula as a tree.
	size int

	value         float32
	access        *access
	column, width int
	lists         [][]int
	squares       bool
	scale, offset []float32
	op            ir.Op
	math          ir.MathFunc
}

// access finds the row of another stage that a row reads.
type access struct {
	from  *stage
	route route
	// cells, unless nil, has the column from which on each cell of the reader reads, or absent.
	cells []int
}

const absent = -1

func (a *access) equal(b *access) bool {
	return a.from == b.from && slices.Equal(a.route, b.route) && slices.Equal(a.cells, b.cells)
}

func constant(value float32) *formula { return &formula{kind: number, value: value} }

func (f formula) of(args ...*formula) *formula {
	f.args, f.size = args, 1
	for _, arg := range args {
		f.size += arg.size
	}
	return &f
}

func apply(op ir.Op, args ...*formula) *formula { return formula{kind: operation, op: op}.of(args...) }

func add(x, y *formula) *formula { return apply(ir.OpAdd, x, y) }
func sub(x, y *formula) *formula { return apply(ir.OpSub, x, y) }
func mul(x, y *formula) *formula { return apply(ir.OpMul, x, y) }
func div(x, y *formula) *formula { return apply(ir.OpDiv, x, y) }

func times(x *formula, factor float32) *formula {
	if factor == 1 {
		return x
	}
	return mul(x, constant(factor))
}

// floored keeps a NaN.
func floored(x *formula, floor float32) *formula { return apply(ir.OpGreater, constant(floor), x) }

func call(math ir.MathFunc, x *formula) *formula { return formula{kind: function, math: math}.of(x) }

func sigmoid(x *formula) *formula {
	return div(constant(1), add(call(ir.Exp, apply(ir.OpNeg, x)), constant(1)))
}

func reduce(op ir.Op, width int, x *formula) *formula {
	return formula{kind: reduction, op: op, width: width}.of(x)
}

// scaled returns x·scale + offset, as one step with any such step that x ends in.
func scaled(x *formula, scale, offset []float32) *formula {
	if x.kind == linear {
		product := func(a, b float32) float32 { return a * b }
		inner := x.offset
		if inner != nil {
			inner = combined(inner, scale, product)
		}
		x, scale, offset = x.args[0], combined(x.scale, scale, product), combined(inner, offset, func(a, b float32) float32 { return a + b })
	}
	if !slices.ContainsFunc(scale, func(s float32) bool { return s != 1 }) {
		scale = nil
	}
	if !slices.ContainsFunc(offset, func(o float32) bool { return o != 0 }) {
		offset = nil
	}
	if scale == nil && offset == nil {
		return x
	}
	return formula{kind: linear, scale: scale, offset: offset}.of(x)
}

// combined joins two vectors, of which nil leaves the other as it is.
func combined(a, b []float32, join func(a, b float32) float32) []float32 {
	if a == nil {
		return b
	}
	a = slices.Clone(a)
	for i := range b {
		a[i] = join(a[i], b[i])
	}
	return a
}

func cut(vector []float32, start, width int) []float32 {
	if vector == nil {
		return nil
	}
	return vector[start : start+width]
}

// rewrite returns the formula with each of its nodes, from the leaves up, replaced by what change makes of a copy.
func (f *formula) rewrite(change func(*formula) *formula) *formula {
	done := map[*formula]*formula{}
	var visit func(f *formula) *formula
	visit = func(f *formula) *formula {
		if done[f] == nil {
			args := make([]*formula, len(f.args))
			for i, arg := range f.args {
				args[i] = visit(arg)
			}
			if done[f] = change(f.of(args...)); done[f].kind == linear {
				done[f] = scaled(done[f].args[0], done[f].scale, done[f].offset)
			}
		}
		return done[f]
	}
	return visit(f)
}

// part is some neighbouring columns of a row.
type part struct {
	*formula
	columns int
}

// row is the value of a node, or of one cell of a stage.
type row []part

func (r row) width() (width int) {
	for _, p := range r {
		width += p.columns
	}
	return width
}

// nodes lists those of the row's formulas once each, every one after its arguments.
func (r row) nodes() (nodes []*formula) {
	seen := map[*formula]bool{}
	var visit func(f *formula)
	visit = func(f *formula) {
		if !seen[f] {
			seen[f] = true
			for _, arg := range f.args {
				visit(arg)
			}
			nodes = append(nodes, f)
		}
	}
	for _, p := range r {
		visit(p.formula)
	}
	return nodes
}

// slice returns some columns of a row without gathers and reductions.
func (r row) slice(start, width int) (sliced row) {
	for _, p := range r {
		from, to := max(start, 0), min(start+width, p.columns)
		switch start -= p.columns; {
		case from >= to:
		case to-from == p.columns:
			sliced = append(sliced, p)
		default:
			sliced = append(sliced, part{p.rewrite(func(f *formula) *formula {
				if f.kind == read {
					f.column += from
				}
				f.scale, f.offset = cut(f.scale, from, to-from), cut(f.offset, from, to-from)
				return f
			}), to - from})
		}
	}
	return sliced
}

// blocks cuts a row into equally wide ones.
func (r row) blocks(width int) (blocks []row) {
	for start := 0; start+width <= r.width(); start += width {
		blocks = append(blocks, r.slice(start, width))
	}
	return blocks
}

// columnsOf cuts a vector that is as wide as a row to the columns of a part.
type columnsOf func(vector []float32) []float32

// zip works column by column on equally wide rows.
func zip(f func(x []*formula, own columnsOf) *formula, rows ...row) (result row) {
	var ends []int
	for _, r := range rows {
		end := 0
		for _, p := range r {
			end += p.columns
			ends = append(ends, end)
		}
	}
	slices.Sort(ends)
	start := 0
	for _, end := range slices.Compact(ends) {
		x := make([]*formula, len(rows))
		for i, r := range rows {
			x[i] = r.slice(start, end-start)[0].formula
		}
		result = append(result, part{f(x, func(vector []float32) []float32 { return cut(vector, start, end-start) }), end - start})
		start = end
	}
	return result
}

func (r row) each(f func(x *formula) *formula) row {
	return zip(func(x []*formula, _ columnsOf) *formula { return f(x[0]) }, r)
}

func (r row) scaled(scale, offset []float32) row {
	return zip(func(x []*formula, own columnsOf) *formula { return scaled(x[0], own(scale), own(offset)) }, r)
}

// fold joins equally wide rows with an operation.
func fold(op ir.Op, rows ...row) row {
	return zip(func(x []*formula, _ columnsOf) *formula {
		total := x[0]
		for _, next := range x[1:] {
			total = apply(op, total, next)
		}
		return total
	}, rows...)
}

// The methods below are for a formula that reads.

// at returns what reads from some columns further on.
func (f *formula) at(columns int) *formula {
	return &formula{kind: read, access: f.access, column: f.column + columns}
}

// spread returns one of the columns in every column.
func (f *formula) spread(column int) *formula {
	return &formula{kind: broadcast, access: f.access, column: f.column + column}
}

// via returns what reads after following a route.
func (f *formula) via(r route) *formula {
	return &formula{kind: read, access: &access{f.access.from, r.then(f.access.route...), f.access.cells}, column: f.column}
}

// inCells returns what reads, for each of so many cells, from a column of its own on.
func (f *formula) inCells(count int, start func(cell int) int) *formula {
	cells := make([]int, count)
	for cell := range cells {
		cells[cell] = start(cell)
	}
	return &formula{kind: read, access: &access{f.access.from, f.access.route, cells}, column: f.column}
}

// inBlocks is inCells for cells that read neighbouring blocks.
func (f *formula) inBlocks(count, width int) *formula {
	return f.inCells(count, func(cell int) int { return cell * width })
}
