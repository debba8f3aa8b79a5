package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// RaiseChecks moves each check in front of the loads that it does not depend on. That leaves neighbouring loads,
// such as those of the channels of a pixel, side by side, where a device can make them as one.
func RaiseChecks(_ *Context, f *ir.Func) {
	moved := false
	for v := range f.Body.All() {
		if v.IsParallel() {
			moved = raiseChecksIn(v.Body().Values) || moved
		}
	}
	if moved {
		ir.Rewrite(f, nil) // numbers the values in their new order
	}
}

func raiseChecksIn(values []*ir.Value) (moved bool) {
	const farthest = 96
	top := 0 // of the loads and pure operations before the current one
	for at, v := range values {
		if v.Op.IsPure() || v.Op == ir.OpLoad {
			continue
		}
		if v.Op != ir.OpCheck || at-top > farthest {
			top = at + 1
			continue
		}
		needed, passed := splitByNeed(values[top:at], v)
		if isLoad := func(x *ir.Value) bool { return x.Op == ir.OpLoad }; slices.ContainsFunc(passed, isLoad) {
			copy(values[top:], slices.Concat(needed, []*ir.Value{v}, passed))
			top, moved = top+len(needed)+1, true
		} else {
			top = at + 1
		}
	}
	return moved
}

// splitByNeed divides operations into those that a later one depends on, and the others.
func splitByNeed(values []*ir.Value, later *ir.Value) (needed, others []*ir.Value) {
	wanted := slices.Clone(later.Args)
	for _, v := range slices.Backward(values) {
		if slices.Contains(wanted, v) {
			needed, wanted = append(needed, v), append(wanted, v.Args...)
		} else {
			others = append(others, v)
		}
	}
	slices.Reverse(needed)
	slices.Reverse(others)
	return needed, others
}
