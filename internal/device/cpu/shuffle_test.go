package cpu

import (
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// checkMoves fills a matrix of n rows with its offsets, lets move copy it to another in some order, and
// checks that each element came from where source says, and that the loop was vectorised.
func checkMoves(t *testing.T, elem array.Elem, width int, move func(b *ir.Builder, from, to, n *ir.Value), source func(b *ir.Builder, at, n *ir.Value) *ir.Value) {
	t.Helper()
	code := compile(t, newDevice(t, 2), func(b *ir.Builder, n *ir.Value) *ir.Value {
		count := b.MulInt(n, width)
		from, to := b.View(b.Alloc(elem, false, count), count), b.View(b.Alloc(elem, false, count), count)
		b.Each(count, ir.Serial, func(at *ir.Value) { b.Store(b.At(from, ir.Inside, at), b.Convert(ir.ValueOf(elem), at)) })
		move(b, from, to, n)
		b.Each(count, ir.Serial, func(at *ir.Value) {
			b.Check(b.Eq(b.Convert(ir.I32, b.Load(b.At(to, ir.Inside, at))), source(b, at, n)), []string{"wrong at ", ""}, at)
		})
		return b.Zero(ir.F32)
	})
	for _, n := range []int{0, 5, 16, 83, 1000} {
		if _, err := call(t.Context(), code, n); err != nil {
			t.Errorf("%s, %d rows: %v", elem, n, err)
		}
	}
	isVectorised := func(r ir.Remark) bool { return strings.HasPrefix(r.Text, "vectorised") }
	if !slices.ContainsFunc(code.Remarks(), isVectorised) {
		t.Errorf("%s: not vectorised: %v", elem, code.Remarks())
	}
}

func TestTransposingAccesses(t *testing.T) {
	const width = 19 // whole squares and a rest
	transpose := func(inwards bool) func(b *ir.Builder, from, to, n *ir.Value) {
		return func(b *ir.Builder, from, to, n *ir.Value) {
			b.Each(n, ir.Parallel, func(row *ir.Value) {
				var places []ir.Place
				var elements []*ir.Value
				for column := range width {
					here, there := b.AddInt(b.MulInt(row, width), column), b.Add(b.MulInt(n, column), row)
					if !inwards {
						here, there = there, here
					}
					elements, places = append(elements, b.Load(b.At(from, ir.Inside, here))), append(places, b.At(to, ir.Inside, there))
				}
				for i, place := range places {
					b.Store(place, elements[i])
				}
			})
		}
	}
	for _, elem := range []array.Elem{array.Int16, array.Float32, array.Float64} {
		checkMoves(t, elem, width, transpose(true), func(b *ir.Builder, at, n *ir.Value) *ir.Value {
			return b.Add(b.MulInt(b.Rem(at, n), width), b.Div(at, n))
		})
		checkMoves(t, elem, width, transpose(false), func(b *ir.Builder, at, n *ir.Value) *ir.Value {
			return b.Add(b.Mul(b.Rem(at, b.Int(width)), n), b.Div(at, b.Int(width)))
		})
	}
}

func TestPixelsReadBackwards(t *testing.T) {
	for _, elem := range []array.Elem{array.Int16, array.Float32, array.Float64} {
		for channels := 2; channels <= 4; channels++ {
			mirrored := func(b *ir.Builder, pixel, n *ir.Value) *ir.Value {
				return b.MulInt(b.Sub(b.AddInt(n, -1), pixel), channels)
			}
			checkMoves(t, elem, channels, func(b *ir.Builder, from, to, n *ir.Value) {
				b.Each(n, ir.Parallel, func(pixel *ir.Value) {
					for c := range channels {
						x := b.Load(b.At(from, ir.Inside, b.AddInt(mirrored(b, pixel, n), c)))
						b.Store(b.At(to, ir.Inside, b.AddInt(b.MulInt(pixel, channels), c)), x)
					}
				})
			}, func(b *ir.Builder, at, n *ir.Value) *ir.Value {
				return b.Add(mirrored(b, b.Div(at, b.Int(channels)), n), b.Rem(at, b.Int(channels)))
			})
		}
	}
}

func TestPixelsOfNarrowChannels(t *testing.T) {
	for _, elem := range []array.Elem{array.Uint8, array.Int8, array.Uint16, array.Int16} {
		for channels := 2; channels <= 4; channels++ {
			for _, skipped := range []int{-1, 0, channels - 1} { // a channel that is never read
				source := func(c int) int {
					if c = (c + 1) % channels; c == skipped {
						return (c + 1) % channels
					}
					return c
				}
				checkMoves(t, elem, channels, func(b *ir.Builder, from, to, n *ir.Value) {
					b.Each(n, ir.Parallel, func(pixel *ir.Value) {
						for c := range channels {
							x := b.Load(b.At(from, ir.Inside, b.AddInt(b.MulInt(pixel, channels), source(c))))
							b.Store(b.At(to, ir.Inside, b.AddInt(b.MulInt(pixel, channels), c)), b.Shr(b.MulInt(x, 1<<16+1), b.Int(16)))
						}
					})
				}, func(b *ir.Builder, at, _ *ir.Value) *ir.Value {
					c, from := b.Rem(at, b.Int(channels)), b.Int(0)
					for k := range channels {
						from = b.Select(b.Eq(c, b.Int(k)), b.Int(source(k)), from)
					}
					narrowed := func(x *ir.Value) *ir.Value {
						low := b.Int(int(ir.ElemRange(elem).Min))
						return b.Add(b.And(b.Sub(x, low), b.Int(1<<(8*elem.Size())-1)), low)
					}
					return narrowed(b.Shr(b.MulInt(narrowed(b.Add(b.Sub(at, c), from)), 1<<16+1), b.Int(16)))
				})
			}
		}
	}
}
