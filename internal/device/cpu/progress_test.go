package cpu

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/source"
)

func TestProgressWeighsStagesByTheirWork(t *testing.T) {
	light := &stage{launchExit: &launchExit{site: &source.Site{}}, hi: 1000, work: 100}
	heavy := &stage{launchExit: &launchExit{site: &source.Site{}}, lo: 2, hi: 5, work: 300}
	light.done.Store(1000)
	heavy.done.Store(1)
	f := fork{queue: queue{stages: []*stage{{launchExit: &launchExit{}, hi: 64, work: 64, clears: true}, light, heavy}}}
	if site, share := f.Progress(); site != heavy.site || share != 0.5 {
		t.Errorf("the share is %v, and the heavy stage is named: %v", share, site == heavy.site)
	}
}
