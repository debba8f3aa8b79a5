package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// layOut fits the first argument of a launch to the current function, and gives each special parameter a zero of its type.
func (l *lowerer) layOut(args arguments) grid {
	b, site := l.b, l.b.Site
	if args.written != nil {
		b.Site = &source.Site{Span: args.written[0].Span(), Function: site.Function, Caller: site.Caller}
		defer func() { b.Site = site }()
	}
	gridSite := b.Site
	given, block := l.readGrid(args.values[0])
	rank, isRow := l.positionRank(), len(given) > 1
	if rank == 0 {
		kernel := l.frame
		l.frame = kernel.caller // whose kind of code says what to do about a doubt
		if rank = len(given); rank == 2 && l.is(l.isOne(given[0]), false) {
			rank = 1
		}
		l.frame = kernel
	}
	// fit pads or cuts extents. One coordinate runs along a grid that is a row.
	fit := func(extents []*ir.Value) []*ir.Value {
		if rank == 1 && isRow {
			return []*ir.Value{b.Select(l.isOne(given[0]), extents[1], extents[0])}
		}
		return slices.Clone(l.padded(extents, rank)[:rank])
	}
	g := grid{extents: fit(given)}
	g.block = func() []*ir.Value { return l.checkBlock(g.extents, fit(block), gridSite) }
	for d, extent := range given {
		if d >= rank || rank == 1 && isRow { // a dropped extent of 0 still empties the grid
			g.extents[0] = b.Select(b.Eq(extent, b.Int(0)), b.Int(0), g.extents[0])
		}
	}
	if block == nil {
		g.block = func() []*ir.Value { return l.fitBlock(g.extents) }
	}
	for i, p := range l.frame.fn.Params {
		if p.Special != syntax.Ordinary {
			l.frame.slots[i] = l.specialZero(p, rank)
		}
	}
	return g
}

// readGrid splits the first argument of a launch. The block is nil unless that has two rows.
func (l *lowerer) readGrid(s symbol) (extents, block []*ir.Value) {
	b := l.b
	extents = l.dims("", []symbol{s})
	shape, _ := constantShape(l.extents(s))
	if len(extents) == 0 || len(shape) != 2 || shape[0] > 2 {
		l.fail(func(fill *blanks) error {
			return fmt.Errorf("a grid is a vector of extents, or two rows of them, but got %s", fill.describe(s))
		})
	}
	for _, extent := range extents {
		l.require(b.Le(b.Int(0), extent), func(fill *blanks) error {
			return fmt.Errorf("a grid cannot have the extents %s", fill.shape(extents))
		})
	}
	if shape[0] == 1 {
		return extents, nil
	}
	return extents[:shape[1]], extents[shape[1]:]
}

// checkBlock fails at a site unless a grid is empty or made of whole blocks. It returns the block, with no extent of 0.
func (l *lowerer) checkBlock(extents, block []*ir.Value, at *source.Site) []*ir.Value {
	b, site := l.b, l.b.Site
	b.Site = at
	threads, empty := b.Float(ir.F64, 1), b.Eq(l.count(extents), b.Int(0))
	for d, extent := range block {
		l.require(b.Or(empty, b.And(b.Lt(b.Int(0), extent), b.Eq(b.Rem(extents[d], extent), b.Int(0)))), func(fill *blanks) error {
			return fmt.Errorf("a grid of %s is not made of whole blocks of %s", fill.shape(extents), fill.shape(block))
		})
		threads = b.Mul(threads, b.Convert(ir.F64, extent))
		l.require(b.Or(empty, b.Le(threads, b.Float(ir.F64, value.MaxBlockThreads))), func(fill *blanks) error {
			return fmt.Errorf("a block of %s has more than %d threads", fill.shape(block), value.MaxBlockThreads)
		})
	}
	b.Site = site
	return mapped(block, func(extent *ir.Value) *ir.Value { return b.Max(extent, b.Int(1)) })
}

// declaredLength returns how many coordinates a special parameter's type has, or 0 if it leaves that open.
func (l *lowerer) declaredLength(p *syntax.Param) int {
	if p.Type == nil {
		return 0
	}
	return l.typeOf(p.Type).Coordinates()
}

// positionRank returns how many dimensions the kernel declares, or 0.
func (l *lowerer) positionRank() (rank int) {
	for _, p := range l.frame.fn.Params {
		if p.Special == syntax.Ordinary || p.Special == syntax.WarpSize {
			continue
		}
		if length := l.declaredLength(p); length > 0 && (rank == 0 || p.Special == syntax.Pos) {
			rank = length
		}
	}
	return rank
}

func (l *lowerer) specialZero(p *syntax.Param, rank int) symbol {
	elem, length := array.Int32, cmp.Or(l.declaredLength(p), rank)
	isNumber := length == 1 || p.Special == syntax.WarpSize
	if p.Type != nil {
		t := l.typeOf(p.Type)
		if t.Kind == value.ArrayType && t.Rank == 1 {
			t, isNumber = t.Elem, false
		}
		if t.Kind == value.NumberType {
			elem = numeric.ValueElem(t.Number)
		} else if t.Kind != value.AnyType {
			l.must(source.Errorf(p.At, "`%s` must be an int or a vector such as ivec2", p.Name.Text))
		}
	}
	if isNumber {
		return l.zeroOf(elem)
	}
	return &small{arrayHeader: arrayHeader{elem: elem, extents: l.ints([]int{1, length})}, items: l.itemsOf(l.zeroOf(elem), length), short: true}
}

// fitBlock is value.FitBlock, which the interpreter is asked for unless the grid is constant.
func (l *lowerer) fitBlock(extents []*ir.Value) []*ir.Value {
	fit := func(grid []int) []int {
		return value.FitBlock(mapped(grid, func(extent int) int { return max(extent, 1) }))
	}
	if shape, fixed := constantShape(extents); fixed {
		return l.ints(fit(shape))
	}
	inside := l.context
	l.parallel = l.launch.around // the block is chosen before the launch
	block := l.service(mapped(extents, func(extent *ir.Value) symbol { return l.intOf(extent) }),
		&Form{Kind: SmallForm, Elem: array.Int32, Shape: []int{1, len(extents)}, Short: true},
		func(_ value.Thread, args []value.Value) (value.Value, error) {
			return value.IntVector(fit(mapped(args, value.Value.Int))...)
		})
	l.context = inside
	return mapped(block.(*small).items, func(n number) *ir.Value { return l.b.Max(n.Re, l.b.Int(1)) })
}
