package kernel

import "math"

// wide is a float of about twice the precision: the sum of hi and a much smaller lo. Its operations are
// built on exact sums and products, and give NaN for an infinity.
type wide struct{ hi, lo num }

// precise is a constant as the nearest float64 and what that leaves out.
type precise struct{ hi, lo float64 }

// Each subtraction is of exact constants: the hexadecimal number is the nearest float64.
var (
	ln2       = precise{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	log10Of2  = precise{math.Ln2 / math.Ln10, math.Ln2/math.Ln10 - 0x1.34413509f79ffp-2}
	halfPi    = precise{math.Pi / 2, math.Pi/2 - 0x1.921fb54442d18p0}
	twoThirds = precise{2.0 / 3, 2.0/3 - 0x1.5555555555555p-1}
)

// wideOf returns c in the type of x.
func (x num) wideOf(c precise) wide {
	hi := x.like(c.hi)
	return wide{hi, x.like(c.hi - hi.v.Float() + c.lo)}
}

func (x num) widen() wide { return wide{x, x.like(0)} }

func exactSum(x, y num) wide {
	sum := x.add(y)
	part := sum.sub(x)
	return wide{sum, x.sub(sum.sub(part)).add(y.sub(part))}
}

// orderedSum is exactSum for an x that is zero or has no smaller exponent than y.
func orderedSum(x, y num) wide {
	sum := x.add(y)
	return wide{sum, x.sub(sum).add(y)}
}

func exactProduct(x, y num) wide {
	product := x.mul(y)
	return wide{product, x.fma(y, product.neg())}
}

func (x wide) rounded() num { return x.hi.add(x.lo) }

func (x wide) neg() wide { return wide{x.hi.neg(), x.lo.neg()} }

func (x wide) add(y wide) wide {
	sum := exactSum(x.hi, y.hi)
	return orderedSum(sum.hi, sum.lo.add(x.lo.add(y.lo)))
}

// addSmaller is add for a y that is small beside x, or an x of zero. It leaves lo unnormalised.
func (x wide) addSmaller(y wide) wide {
	sum := orderedSum(x.hi, y.hi)
	return wide{sum.hi, sum.lo.add(x.lo.add(y.lo))}
}

func (x wide) scale(y num) wide {
	product := exactProduct(x.hi, y)
	return wide{product.hi, x.lo.fma(y, product.lo)}
}

func (x wide) mul(y wide) wide {
	product := x.scale(y.hi)
	return wide{product.hi, x.hi.fma(y.lo, product.lo)}
}

func (x wide) unless(condition num, y wide) wide {
	return wide{x.hi.unless(condition, y.hi), x.lo.unless(condition, y.lo)}
}
