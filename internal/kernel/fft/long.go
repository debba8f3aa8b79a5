package fft

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// minFolded is the shortest line that is worth folding.
const minFolded = 64

// long transforms lines that are too few to fill the lanes, by Bailey's four steps. Each is folded into a
// matrix; its columns are transformed, multiplied by factors and stored as rows; and the columns of the
// new matrix are transformed.
//
// A length that has no useful factors goes through Bluestein's convolution, which takes two rounds of that.
func (t *transform) long(l lines, way direction, from reader, to writer) {
	f := t.ask(foldQuestion, l.length, 1, way)
	height, width := f.field(foldHeight), f.field(foldWidth)
	first, second, size := t.plan(height, 1, way), t.plan(width, 1, way), t.Mul(height, width)
	convolves := t.Ne(size, l.length)
	padded := kernel.AllocFlat(t.Builder, t.Part, 2, l.count, t.Select(convolves, size, t.Int(0)))
	folded := kernel.AllocFlat(t.Builder, t.Part, 2, l.count, size)
	chirp := func(j *ir.Value) kernel.Complex { return f.factor(t.Add(f.field(foldChirp), j)) }
	eachElement := func(lo, hi *ir.Value, body func(line, j *ir.Value)) {
		t.Each(l.count, ir.Serial, func(line *ir.Value) {
			t.Each(t.Sub(hi, lo), ir.Parallel, func(j *ir.Value) { body(line, t.Add(lo, j)) })
		})
	}
	pad := func(lo, hi *ir.Value, element func(line, j *ir.Value) kernel.Complex) {
		eachElement(lo, hi, func(line, j *ir.Value) { padded.Store(t.Builder, t.offset(line, size, j), element(line, j)) })
	}
	either := func(convolving, plain func() kernel.Complex) kernel.Complex {
		return kernel.ComplexOf(t.If(convolves, func() []*ir.Value { return convolving().Parts() }, func() []*ir.Value { return plain().Parts() })...)
	}

	zero := t.Int(0)
	t.When(convolves, func() {
		pad(zero, l.length, func(line, j *ir.Value) kernel.Complex {
			return from.read(t.offset(line, l.length, j)).Times(t.Builder, chirp(j))
		})
		pad(l.length, size, func(_, _ *ir.Value) kernel.Complex { return kernel.ComplexOf(t.number(0), t.number(0)) })
	})
	t.Each(t.Select(convolves, t.Int(2), t.Int(1)), ir.Serial, func(round *ir.Value) {
		// The second round transforms the same way as the first, and conjugates to have the opposite effect.
		t.When(t.Eq(round, t.Int(1)), func() {
			pad(zero, size, func(line, j *ir.Value) kernel.Complex {
				return t.conjugate(folded.Load(t.Builder, t.offset(line, size, j)).Times(t.Builder, f.factor(t.Add(f.field(foldFilter), j))))
			})
		})
		t.foldColumns(dense(l.count, height, width), first, f, folded, func(at point) kernel.Complex {
			return either(func() kernel.Complex { return padded.Load(t.Builder, at.offset) }, func() kernel.Complex { return from.read(at.offset) })
		})
		t.eachStrip(dense(l.count, width, height), []plan{second}, func(s strip, tiles []tile) {
			data := s.transform(tiles[0], s.from(t.reader(folded)))
			t.If(convolves,
				func() []*ir.Value { s.write(data, t.writer(folded, 2)); return nil },
				func() []*ir.Value { s.write(data, to); return nil })
		})
	})
	t.When(convolves, func() {
		eachElement(zero, l.length, func(line, j *ir.Value) {
			to.write(t.offset(line, l.length, j), t.conjugate(folded.Load(t.Builder, t.offset(line, size, j))).Times(t.Builder, chirp(j)))
		})
	})
}

// foldColumns transforms columns, multiplies row k of column j by the root of unity to the power jk, and
// stores the transpose. That factor is the product of one for the tile and one for the lane, which
// keeps the table small.
func (t *transform) foldColumns(l lines, p plan, f tables, folded kernel.Flat, element func(point) kernel.Complex) {
	lanes := t.Int(t.Machine.Lanes)
	t.eachStrip(l, []plan{p}, func(s strip, tiles []tile) {
		data := s.transform(tiles[0], element)
		s.eachTile(func(index *ir.Value) {
			first := t.offset(index, lanes, s.first)
			coarse := t.offset(t.Div(first, lanes), l.length, f.field(foldCoarse))
			rows := bundle{t, t.offset(s.matrix, l.width, first), t.Min(t.Sub(l.width, first), lanes)}
			rows.write(l.length, t.writer(folded, 2), func(k, lane *ir.Value) kernel.Complex {
				factor := f.factor(t.offset(k, lanes, lane)).Times(t.Builder, f.factor(t.Add(coarse, k)))
				return data.further(index).result(k, lane).Times(t.Builder, factor)
			})
		})
	})
}
