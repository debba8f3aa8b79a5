package kernel

import "github.com/blazar-lang/blazar/internal/ir"

//go:generate sh -c "python3 fit.py > coefficients.go"

var unaryDefinitions = [...]func(x num) num{
	ir.Exp: exp, ir.Exp2: exp2, ir.Log: log, ir.Log2: log2, ir.Log10: log10,
	ir.Sin: sin, ir.Cos: cos, ir.Tan: tan, ir.Asin: asin, ir.Acos: acos, ir.Atan: atan,
	ir.Sinh: sinh, ir.Cosh: cosh, ir.Tanh: tanh, ir.Asinh: asinh, ir.Acosh: acosh, ir.Atanh: atanh,
	ir.Erf: erf, ir.Erfc: erfc, ir.Erfinv: erfinv, ir.Erfcinv: erfcinv,
	ir.Lgamma: lgamma, ir.Gamma: gamma,
}

var binaryDefinitions = [...]func(x, y num) num{ir.Pow: pow, ir.Atan2: atan2, ir.Hypot: hypot, ir.Fmod: fmod}

// Expand emits the definition of f for scalar operands of one float type. It uses pure operations other than
// OpMath, and rare branches; only the rare branch of Fmod has loops. The result depends on each rounding, so
// multiplications and additions must not be fused afterwards.
func Expand(b *ir.Builder, f ir.MathFunc, args ...*ir.Value) *ir.Value {
	if f.Arity() == 1 {
		return unaryDefinitions[f](num{b, args[0]}).v
	}
	return binaryDefinitions[f](num{b, args[0]}, num{b, args[1]}).v
}

// ExpandAll rewrites f with the definition of each elementary function in place of its OpMath.
func ExpandAll(f *ir.Func) {
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op == ir.OpMath {
			r.Bind(v, Expand(r.Builder, ir.MathFunc(v.Int), r.MapAll(v.Args)...))
		}
		return v.Op == ir.OpMath
	})
}
