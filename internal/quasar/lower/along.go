package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// How work down the columns is divided. None of it depends on the number of threads, so no rounding does.
const (
	// rowsAtOnce is how many rows a vector of totals takes in before it goes back to memory.
	rowsAtOnce = 8
	// The elements in a block of columns: enough to read memory at its pace, and few enough for the nearest cache.
	narrowestBlock, widestBlock = 256, 2048
	// wantedTasks is how many pieces a sum is cut into, if each gets at least shortestChunk rows.
	wantedTasks, shortestChunk = 32, 64
)

// lines is an array seen as lines along one dimension, whose elements a function combines.
type lines struct {
	*lowerer
	t tensor
	// A flat array has its dimensions before and after the chosen one merged, unless the latter are channels.
	before, after []*ir.Value
	length        *ir.Value
	fn            *numeric.Func
	start         number
}

// along stands in for the library's __reduce or __scan, whose further arguments are the dimension, the start and the
// function that the start is neutral for. It returns nil unless the dimension is a constant that the array has.
func (l *lowerer) along(t tensor, args []symbol, scans bool) tensor {
	dimension, extents := l.indexOf(args[0].(number)), t.header().extents
	if l.wantConstant(dimension); !dimension.IsConst() {
		l.decideBranches()
		return nil
	}
	d, start := int(dimension.Int), args[1].(number)
	if d < 0 || d >= len(extents) {
		return nil
	}
	n := lines{l, l.current(t), extents[:d], extents[d+1:], extents[d], numeric.Add, l.cast(start, t.header().elem)}
	if named, ok := args[2].(constant); ok {
		n.fn = numeric.Lookup(named.Function().(*value.Builtin).Name)
	} else if start.Re.IsInt(1) {
		n.fn = numeric.Mul
	}
	h := arrayHeader{elem: t.header().elem, extents: extents}
	if !scans {
		h.extents = l.normalised(replaced(extents, d, l.b.Int(1)))
	}
	inColumns := !isChannels(l.count(n.after))
	switch {
	case scans && isSmall(n.t):
		return nil
	case scans && inColumns:
		return n.merged().scanColumns(h)
	case scans:
		return n.scanRows(h)
	case isDepth(n.length) && inColumns || isChannels(n.length) || isSmall(n.t) || len(withoutOnes(n.after)) == 0:
		return n.reduceLazily(h)
	case inColumns:
		return n.merged().reduceColumns(h)
	default:
		return n.reduceChannels(h)
	}
}

// merged gives a flat array one dimension after the chosen one, so that its rows are as long as can be.
func (n lines) merged() lines {
	if isFlat(n.t) {
		n.after = []*ir.Value{n.count(n.after)}
	}
	return n
}

// at returns a position within the lines, if they had some length.
func (n lines) at(length *ir.Value, before []*ir.Value, i *ir.Value, after []*ir.Value) (extents, indices []*ir.Value) {
	return slices.Concat(n.before, []*ir.Value{length}, n.after), slices.Concat(before, []*ir.Value{i}, after)
}

func (n lines) read(before []*ir.Value, i *ir.Value, after []*ir.Value) number {
	extents, indices := n.at(n.length, before, i, after)
	if len(extents) < len(n.t.header().extents) {
		return n.element(n.t, &position{offset: n.offsetOf(&position{indices: indices}, extents)})
	}
	return n.element(n.t, &position{indices: indices})
}

// placeIn returns an element of an array that is like the operand but for the length of its lines.
func (n lines) placeIn(a *dense, length *ir.Value, before []*ir.Value, i *ir.Value, after []*ir.Value) ir.Place {
	extents, indices := n.at(length, before, i, after)
	return n.place(a, extents, indices, n.b.Bool(true))
}

func (n lines) write(p ir.Place, x number) { n.storeElement(n.start.Elem, p, x, numeric.Unchecked) }

// reduceLazily computes each total where it is used.
func (n lines) reduceLazily(h arrayHeader) tensor {
	r, spelt := recipe{operands: []tensor{n.t}, work: loopCost}, isChannels(n.length) || isSmall(n.t)
	if spelt {
		r.work = int(n.length.Int) * loadCost
	}
	r.element = func(p *position) number {
		indices := n.indicesOf(p, len(n.t.header().extents))
		total := n.newRunning(n.start)
		add := func(_ int, i []*ir.Value) {
			total.combine(n.fn, n.read(indices[:len(n.before)], i[0], indices[len(n.before)+1:]))
		}
		if spelt {
			n.spellOut([]*ir.Value{n.length}, add)
		} else {
			n.nest([]*ir.Value{n.length}, ir.Parallel, func(i []*ir.Value) { add(0, i) })
		}
		return total.get()
	}
	return n.compute(h, r)
}

// perChannel returns a running total for each of the few elements after the chosen dimension.
func (n lines) perChannel() []running {
	totals := make([]running, n.count(n.after).Int)
	for k := range totals {
		totals[k] = n.newRunning(n.start)
	}
	return totals
}

// reduceChannels keeps the totals of all channels in registers.
func (n lines) reduceChannels(h arrayHeader) tensor {
	a := n.allocate(h, false)
	n.nest(n.before, ir.Parallel, func(before []*ir.Value) {
		totals := n.perChannel()
		n.nest([]*ir.Value{n.length}, ir.Parallel, func(i []*ir.Value) {
			n.spellOut(n.after, func(k int, after []*ir.Value) { totals[k].combine(n.fn, n.read(before, i[0], after)) })
		})
		n.spellOut(n.after, func(k int, after []*ir.Value) {
			n.write(n.placeIn(a, n.b.Int(1), before, n.b.Int(0), after), totals[k].get())
		})
	})
	return a
}

// scanRows runs along each line in order. Vectors run across the lines, so each lane takes a register's worth at once.
func (n lines) scanRows(h arrayHeader) tensor {
	b, step := n.b, 1
	if z, ok := n.t.(*lazy); lastLong(n.before) >= 0 && !isChannels(n.length) && (!ok || z.cost() < 2*mathCost) {
		step = n.Machine.Lanes
	}
	a := n.allocate(h, false)
	n.nest(n.before, ir.Parallel, func(before []*ir.Value) {
		totals := n.perChannel()
		advance := func(first *ir.Value, count int) {
			n.spellOut(slices.Concat(n.ints([]int{count}), n.after), func(k int, inner []*ir.Value) {
				i := b.Add(first, inner[0])
				n.write(n.placeIn(a, n.length, before, i, inner[1:]), totals[k%len(totals)].combine(n.fn, n.read(before, i, inner[1:])))
			})
		}
		steps := b.Div(n.length, b.Int(step))
		n.span(b.Int(0), steps, ir.Serial, func(k *ir.Value) { advance(b.MulInt(k, step), step) })
		n.span(b.MulInt(steps, step), n.length, ir.Serial, func(i *ir.Value) { n.repeating(true, func() { advance(i, 1) }) })
	})
	return a
}

// block is some columns, counted along the first dimension after the chosen one.
type block struct {
	before      []*ir.Value
	left, right *ir.Value
	// total gives the running total of a column, in memory of the block's own.
	total func(after []*ir.Value) ir.Place
}

// blocks returns how many blocks the columns fall into if each has about so many elements, and their width.
func (n lines) blocks(elements *ir.Value) (count, width *ir.Value) {
	b := n.b
	width = b.Max(b.Div(elements, b.Max(n.count(n.after[1:]), b.Int(1))), b.Int(1))
	return b.CeilDiv(n.after[0], width), width
}

// eachBlock emits one parallel loop over the blocks of all lines, each so many times.
func (n lines) eachBlock(times, elements *ir.Value, body func(time *ir.Value, columns block)) {
	count, width := n.blocks(elements)
	tasks := slices.Concat(n.before, []*ir.Value{times, count})
	n.nest([]*ir.Value{n.count(tasks)}, ir.Parallel, func(task []*ir.Value) {
		at, rank := n.coordinates(task[0], tasks), len(n.before)
		left, right := n.piece(n.b.Int(0), n.after[0], width, at[rank+1])
		const apart = 64 // keeps a core's prefetches out of another's totals
		totals := n.allocate(arrayHeader{elem: n.start.Elem, extents: replaced(n.after, 0, n.b.AddInt(n.b.Min(width, n.after[0]), apart))}, false)
		columns := block{at[:rank], left, right, func(after []*ir.Value) ir.Place {
			return n.placeAt(totals, &position{indices: replaced(after, 0, n.b.Sub(after[0], left))})
		}}
		n.eachColumn(columns, func(after []*ir.Value) { n.write(columns.total(after), n.start) })
		body(at[rank], columns)
	})
}

func (n lines) eachColumn(columns block, body func(after []*ir.Value)) {
	n.span(columns.left, columns.right, ir.Parallel, func(j *ir.Value) {
		n.nest(n.after[1:], ir.Parallel, func(rest []*ir.Value) { body(slices.Concat([]*ir.Value{j}, rest)) })
	})
}

// reduceColumns adds row to row. Chunks of rows have totals of their own, which are merged in order.
func (n lines) reduceColumns(h arrayHeader) tensor {
	b, zero, one := n.b, n.b.Int(0), n.b.Int(1)
	blocks, _ := n.blocks(b.Int(widestBlock))
	chunks := b.Max(b.Min(b.Div(b.Int(wantedTasks), b.Max(b.Mul(n.count(n.before), blocks), one)), b.Div(n.length, b.Int(shortestChunk))), one)
	partial := n.allocate(arrayHeader{elem: h.elem, extents: slices.Concat(n.before, []*ir.Value{chunks}, n.after)}, false)
	n.eachBlock(chunks, b.Int(widestBlock), func(chunk *ir.Value, columns block) {
		top, bottom := n.piece(zero, n.length, b.CeilDiv(n.length, chunks), chunk)
		n.eachPiece(top, bottom, b.Int(rowsAtOnce), ir.Serial, func(first, end *ir.Value) {
			n.eachColumn(columns, func(after []*ir.Value) {
				total := n.newRunning(n.loadElement(h.elem, columns.total(after)))
				n.span(first, end, ir.Serial, func(i *ir.Value) { total.combine(n.fn, n.read(columns.before, i, after)) })
				n.write(columns.total(after), total.get())
			})
		})
		n.eachColumn(columns, func(after []*ir.Value) {
			n.write(n.placeIn(partial, chunks, columns.before, chunk, after), n.loadElement(h.elem, columns.total(after)))
		})
	})
	a := n.allocate(h, false)
	n.nest(slices.Concat(n.before, n.after), ir.Parallel, func(at []*ir.Value) {
		before, after, total := at[:len(n.before)], at[len(n.before):], n.newRunning(n.start)
		n.span(zero, chunks, ir.Serial, func(chunk *ir.Value) {
			total.combine(n.fn, n.loadElement(h.elem, n.placeIn(partial, chunks, before, chunk, after)))
		})
		n.write(n.placeIn(a, one, before, zero, after), total.get())
	})
	return a
}

// scanColumns adds each row to the one before. Only its columns can be shared among threads.
func (n lines) scanColumns(h arrayHeader) tensor {
	const wholeLines = 64
	b, a := n.b, n.allocate(h, false)
	share := b.MulInt(b.CeilDiv(n.count(n.after), b.Int(wholeLines*n.Machine.Workers)), wholeLines)
	n.eachBlock(b.Int(1), b.Max(b.Min(share, b.Int(widestBlock)), b.Int(narrowestBlock)), func(_ *ir.Value, columns block) {
		n.span(b.Int(0), n.length, ir.Serial, func(i *ir.Value) {
			n.eachColumn(columns, func(after []*ir.Value) {
				total := n.build(n.fn, n.loadElement(h.elem, columns.total(after)), n.read(columns.before, i, after))
				n.write(n.placeIn(a, n.length, columns.before, i, after), total)
				n.write(columns.total(after), total)
			})
		})
	})
	return a
}
