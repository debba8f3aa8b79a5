package opt

import "github.com/blazar-lang/blazar/internal/ir"

// FuseMultiplyAdd rounds x*y + z once, where the product has no other use. It is the only pass that
// changes a result outside a reduction.
func FuseMultiplyAdd(_ *Context, f *ir.Func) {
	uses := UseCounts(f)
	fusedOperand := func(sum *ir.Value) int {
		if (sum.Op == ir.OpAdd || sum.Op == ir.OpSub) && sum.Type.IsFloat() {
			for k := 1; k >= 0; k-- {
				if product := sum.Args[k]; product.Op == ir.OpMul && uses[product.ID] == 1 && product.Block == sum.Block {
					return k
				}
			}
		}
		return -1
	}
	if f.Body.Find(func(v *ir.Value) bool { return fusedOperand(v) >= 0 }) == nil {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, sum *ir.Value) bool {
		k := fusedOperand(sum)
		if k < 0 {
			return false
		}
		product := sum.Args[k]
		x, y, z := r.Map(product.Args[0]), r.Map(product.Args[1]), r.Map(sum.Args[1-k])
		if x.Block.Depth > y.Block.Depth {
			x, y = y, x // negate the factor that changes least often
		}
		if sum.Op == ir.OpSub && k == 1 {
			x = r.Neg(x)
		} else if sum.Op == ir.OpSub {
			z = r.Neg(z)
		}
		r.Bind(sum, r.FMA(x, y, z))
		return true
	})
}
