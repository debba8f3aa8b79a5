package interp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// layOut sets the grid and the block, and gives each special parameter a zero of its type.
func (l *launch) layOut(given value.Value) error {
	grid, block, err := l.readGrid(given)
	if err != nil {
		return err
	}
	rank, usesBlocks := l.positionRank(grid)
	l.Grid = fitTo(l.fitted[0][:0], rank, grid, grid)
	switch r := l.reach(); {
	case !usesBlocks && !r.barriers && !r.sharing, slices.Contains(l.Grid, 0):
	case block == nil:
		l.Block = value.FitBlock(l.Grid)
	default:
		l.Block = fitTo(l.fitted[1][:0], rank, grid, block)
		if err := checkBlock(l.Grid, l.Block); err != nil {
			return err
		}
	}
	for i, p := range l.Kernel.Func.Params {
		if p.Special == syntax.Ordinary {
			continue
		}
		if l.start.Slots[i], err = l.specialZero(i, rank); err != nil {
			return err
		}
	}
	return nil
}

// readGrid splits the first argument of a launch. The block is nil unless that has two rows.
func (l *launch) readGrid(v value.Value) (grid, block []int, err error) {
	shape := v.Shape()
	if len(shape) > 2 || shape[0] > 2 || v.Len() == 0 || v.Len() > syntax.MaxRank {
		return nil, nil, fmt.Errorf("a grid is a vector of extents, such as size(x), or two rows of them, but got %s", value.Describe(v))
	}
	if grid, err = value.AppendExtents(l.given[:0], v); err != nil {
		return nil, nil, err
	}
	switch {
	case slices.Min(grid) < 0 || slices.Max(grid) > math.MaxInt32:
		return nil, nil, fmt.Errorf("a grid cannot have the extents %s", array.FormatShape(grid))
	case shape[0] == 1:
		return grid, nil, nil
	}
	return grid[:shape[1]], grid[shape[1]:], nil
}

func checkBlock(grid, block []int) error {
	size := 1
	for d, extent := range block {
		if extent == 0 || grid[d]%extent != 0 {
			return fmt.Errorf("a grid of %s is not made of whole blocks of %s", array.FormatShape(grid), array.FormatShape(block))
		}
		if size *= extent; size > value.MaxBlockThreads {
			return fmt.Errorf("a block of %s has more than %d threads", array.FormatShape(block), value.MaxBlockThreads)
		}
	}
	return nil
}

// declaredLength returns how many coordinates a special parameter's type has, or 0 if it leaves that open.
func (l *launch) declaredLength(param int) int {
	declared := l.start.code.paramTypes[param]
	if declared == nil {
		return 0
	}
	return declared.in(l.start).Coordinates()
}

// positionRank returns how many dimensions the kernel sees, and whether it has block parameters.
func (l *launch) positionRank(grid []int) (rank int, usesBlocks bool) {
	for i, p := range l.Kernel.Func.Params {
		if p.Special == syntax.Ordinary || p.Special == syntax.WarpSize {
			continue
		}
		usesBlocks = usesBlocks || p.Special != syntax.Pos
		if length := l.declaredLength(i); length > 0 && (rank == 0 || p.Special == syntax.Pos) {
			rank = length
		}
	}
	switch {
	case rank > 0:
		return rank, usesBlocks
	case value.Rank(grid) == 1:
		return 1, usesBlocks
	default:
		return len(grid), usesBlocks
	}
}

// fitTo pads or cuts the extents of a grid or its block. One coordinate runs along a grid that is a row.
func fitTo(room []int, rank int, grid, extents []int) []int {
	if rank == 1 && len(grid) > 1 && grid[0] == 1 {
		extents = extents[1:]
	}
	fitted := slices.Grow(room, rank)[:rank]
	for d := range fitted {
		if fitted[d] = extent(extents, d); slices.Contains(grid, 0) {
			fitted[d] = 0
		}
	}
	return fitted
}

func (l *launch) specialZero(param, rank int) (value.Value, error) {
	p, elem, length := l.Kernel.Func.Params[param], array.Int32, cmp.Or(l.declaredLength(param), rank)
	isNumber := length == 1 || p.Special == syntax.WarpSize
	if declared := l.start.code.paramTypes[param]; declared != nil {
		t := declared.in(l.start)
		if t.Kind == value.ArrayType && t.Rank == 1 {
			t, isNumber = t.Elem, false
		}
		if t.Kind == value.NumberType {
			elem = numeric.ValueElem(t.Number)
		} else if t.Kind != value.AnyType {
			return value.Value{}, source.Errorf(p.At, "`%s` must be an int or a vector such as ivec2", p.Name.Text)
		}
	}
	if isNumber {
		return value.Cast(value.Int(0), elem), nil
	}
	zero := &l.start.code.specialZeros[param]
	if a := zero.Array(); a == nil || a.Elem() != elem || a.Len() != length {
		a, err := value.NewArray(elem, length)
		if err != nil {
			return value.Value{}, err
		}
		*zero = value.Short(a)
	}
	return *zero, nil
}
