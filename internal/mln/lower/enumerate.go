package lower

import (
	"context"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/plan"
)

// enumerator visits every world of three groups of variables. The tree adds the factors up in three faces, each a
// matrix over a group and the next, and afterwards reads the marginals from them.
type enumerator struct {
	*passes
	sizes  [3]int
	scores [3]*array.Array
	// spare has room for any two faces.
	spare [2]*array.Array
}

func (s *Solver) newEnumerator(g *factor.Graph, groups [3][]int32) (*enumerator, error) {
	if !s.Maximise {
		s.Expect(s.faceRequest())
	}
	p, err := s.newPasses(plan.Faces(g, groups))
	e := &enumerator{passes: p}
	for i := 0; i < len(groups) && err == nil; i++ {
		e.sizes[i] = int(g.Cells(groups[i]))
		e.scores[i], err = array.New(array.Float64, int(p.count(p.Scope(p.Rest[i]))))
	}
	for i := 0; i < len(e.spare) && err == nil; i++ {
		e.spare[i], err = array.New(array.Float64, max(e.scores[0].Len(), e.scores[1].Len(), e.scores[2].Len()))
	}
	return e, err
}

func (s *Solver) faceRequest() compiler.Request {
	return request("face", func() *ir.Module { return faceKernel(s.Machine) })
}

func (e *enumerator) place(face int) int { return int(e.places[e.Rest[face]]) }

func (e *enumerator) face(i int) []float64 { return e.table(e.arena, e.Rest[i]) }

func (e *enumerator) solve(ctx context.Context, g *factor.Graph) (float64, error) {
	shift, err := e.up(ctx, g)
	if err != nil || factor.IsForbidden(shift) {
		return shift, err
	}
	var scale, total float64
	if !e.Maximise {
		if scale, total, err = e.multiply(ctx); err != nil {
			return 0, err
		}
	}
	// The scores that were taken for 0 cannot matter beside this.
	const trusted = 1e-70
	if total < trusted {
		if !e.Maximise { // which has overwritten a face
			_, err = e.up(ctx, g)
		}
		if err == nil {
			scale, total, err = e.sumNearBest(ctx)
		}
		if err != nil || total == 0 {
			return factor.Forbidden(), err
		}
	}
	if err := e.down(ctx, g); err != nil {
		return 0, err
	}
	for _, f := range g.Factors {
		for i := range f.Marginal {
			f.Marginal[i] /= total
		}
	}
	return shift + scale + math.Log(total), nil
}

// multiply replaces the wanted faces by the scores of their cells, as matrix products. It returns the logarithm of the
// unit of those scores, and their total.
func (e *enumerator) multiply(ctx context.Context) (scale, total float64, err error) {
	for i, scores := range e.scores {
		top, err := e.call(ctx, request("scores", scoresKernel), []*array.Array{e.arena, scores}, e.place(i))
		if err != nil {
			return 0, 0, err
		}
		scale += top
	}
	for i := 0; i < len(e.scores) && err == nil; i++ {
		if j, k := (i+1)%3, (i+2)%3; i == 0 || e.wanted[e.Rest[i]] {
			arrays := []*array.Array{e.arena, e.scores[i], e.scores[j], e.scores[k], e.spare[0], e.spare[1]}
			total, err = e.call(ctx, e.faceRequest(), arrays, e.place(i), e.sizes[i], e.sizes[j], e.sizes[k])
		}
	}
	return scale, total, err
}

// sumNearBest is multiply for faces whose best cells contradict each other so strongly that products underflow. It finds
// the best world in logarithms, and visits only the worlds near enough to count: when maximising, just that one.
func (e *enumerator) sumNearBest(ctx context.Context) (scale, total float64, err error) {
	const counts = -60
	as, cs := e.sizes[0], e.sizes[2]
	_, err = e.call(ctx, request("best", bestKernel), []*array.Array{e.arena, e.scores[0], e.scores[1]}, e.place(0), e.place(1), e.place(2), as, e.sizes[1], cs)
	turned, best, held := array.Read[float64](e.scores[0]), array.Read[float64](e.scores[1]), array.Overwrite[float64](e.scores[2])
	if scale = slices.Max(best); err != nil || factor.IsForbidden(scale) {
		return 0, 0, err
	}
	f, g, h := e.face(0), e.face(1), e.face(2)
	copy(held, h)
	clear(f)
	clear(h)
	least := scale + counts
	if e.Maximise {
		least = scale
	}
	for cell, top := range best {
		own, b, c := g[cell], cell/cs, cell%cs
		if g[cell] = 0; top < least {
			continue
		}
		for a := 0; a < as && !(e.Maximise && total > 0); a++ {
			if log := turned[b*as+a] + held[c*as+a] + own; log >= least {
				score := math.Exp(log - scale)
				f[a*e.sizes[1]+b] += score
				g[cell] += score
				h[c*as+a] += score
				total += score
			}
		}
		if ctx.Err() != nil {
			return 0, 0, ctx.Err()
		}
	}
	return scale, total, nil
}
