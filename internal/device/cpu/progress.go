package cpu

import "github.com/blazar-lang/blazar/internal/source"

// Progress implements progress.Kernel. Stages that run tile by tile go by the place of the largest.
func (f *fork) Progress() (site *source.Site, share float64) {
	var done, total, most float64
	for _, s := range f.stages {
		if s.clears {
			continue
		}
		done, total = done+s.work*float64(s.done.Load())/float64(s.hi-s.lo), total+s.work
		if s.work >= most {
			site, most = s.site, s.work
		}
	}
	return site, done / max(total, 1)
}
