package lower

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// Kaldi looks for the context in a window that doubles from the first size up to the last.
const (
	firstWindow = 40
	lastWindow  = 640
)

// Context returns how many frames of input a simple net needs before and after those of its output.
func Context(net *model.Net) (left, right int, err error) {
	all, modulus := newConditions(), net.Modulus()
	output := all.node(net.Node("output"))
	for size := firstWindow; size <= lastWindow; size *= 2 {
		left, right = 0, 0
		start := 0
		for ; start <= modulus; start++ {
			supplied := frames{start, start + size - 1}
			supply := all.supply(supplied, frames{start - modulus, supplied.last})
			run := supply.firstRun(output)
			if supply.overreached {
				return 0, 0, fmt.Errorf("%s: %w", net.Config.Name, errOutOfReach)
			}
			if run.first > run.last {
				break
			}
			left, right = max(left, run.first-supplied.first), max(right, supplied.last-run.last)
		}
		if start > modulus {
			return left, right, nil
		}
	}
	return 0, 0, fmt.Errorf("%s: no frame of the output is computable from %d frames of input", net.Config.Name, lastWindow)
}

// firstRun returns the first unbroken run of supplied frames at which a condition holds.
func (s *supply) firstRun(c *condition) frames {
	first := s.features.first
	for first <= s.features.last && !s.holds(c, index{t: first}) {
		first++
	}
	end := first
	for end <= s.features.last && s.holds(c, index{t: end}) {
		end++
	}
	return frames{first, end - 1}
}
