package mapping

import (
	"fmt"
	"math/bits"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
)

const (
	// blockThreads is the block of a flat variant, and the largest of a group.
	blockThreads = emit.MostExchanging
	// mostThreads is the largest team.
	mostThreads = 1024
	// processorThreads is about how many threads a processor keeps going at once.
	processorThreads = 2048
	// mostItems is above the largest array, and leaves room in an i32 for a step past the end.
	mostItems = 2_100_000_000
	// mostStriding bounds the blocks of a variant that strides.
	mostStriding = 1 << 16
	// sumsPerCopied is how many points must come to each element of a block's private copies.
	sumsPerCopied = 8
)

// Form says what runs a point.
type Form uint8

// The forms. The package's comment describes them.
const (
	Flat Form = iota
	Group
	Team
)

// Variant is one way to run a kernel.
type Variant struct {
	Form Form
	// Text is the kernel, for emit.Source.
	Text string
	// Points is how many a thread or block takes at once, which is an item. If it Strides, it goes on to further items.
	Points  int
	Strides bool
	// Interior says that most points skip their boundary tests, and Private that sums go to copies in shared memory.
	Interior, Private bool
	// Far says that a block's arrays lie in scratch, and FitsShared that there is always room for those that do not.
	Far, FitsShared bool
	// Preferred says that a group reads memory better than a flat variant would.
	Preferred bool
	// Divisors counts the extents that follow its sizes.
	Divisors int
}

// The sizes of a variant, which host code computes for each launch. Counts saturate at huge.
const (
	sizePoints = iota
	sizeItems
	// sizeWidth is the threads of a team, the longest loop that a group shares, or the elements of private copies.
	sizeWidth
	// The bytes of each block in shared memory and in scratch, and those of each thread in scratch.
	sizeShared
	sizeBlockScratch
	sizeThreadScratch
	sizeCount
)

func (v *Variant) describe() string {
	switch {
	case v.Form == Team:
		return "blocks of threads that meet at barriers"
	case v.Form == Group && v.Preferred:
		return "a block of threads for each iteration"
	case v.Form == Group:
		return "a thread for each iteration, or a block if there are few"
	}
	text := "a thread for each iteration"
	if v.Points > 1 {
		text = fmt.Sprintf("a thread for every %d iterations", v.Points)
	}
	if v.Interior {
		text += "; no tests in the interior"
	}
	if v.Private {
		text += "; sums into shared memory if the array fits"
	}
	return text
}

// Plan is a launch of one variant. It has no blocks if there is nothing to do.
type Plan struct {
	Variant                                    int
	Blocks, Threads, SharedBytes, ScratchBytes int
	// Busy is how many threads have work.
	Busy int

	items    uint64
	divisors []uint64
}

// Sizes returns how many values Mapped.Measure gives.
func (k *Kernel) Sizes() (count int) {
	for i := range k.Variants {
		count += sizeCount + k.Variants[i].Divisors
	}
	return count
}

// Plan returns the first variant from some number on that suits the sizes and the device.
func (k *Kernel) Plan(first int, sizes []uint64, info *driver.Info) (Plan, bool) {
	const fixedArgs = 4
	for i := range k.Variants {
		v := &k.Variants[i]
		own := sizes[:sizeCount+v.Divisors]
		sizes = sizes[len(own):]
		if i < first || len(k.Params)+fixedArgs+v.Divisors > info.Arguments {
			continue
		}
		if plan, ok := k.plan(v, own, info); ok {
			plan.Variant = i
			return plan, true
		}
	}
	return Plan{}, false
}

func (k *Kernel) plan(v *Variant, sizes []uint64, info *driver.Info) (p Plan, ok bool) {
	size := func(which int) int { return int(min(sizes[which], huge)) }
	points, width, resident := size(sizePoints), size(sizeWidth), info.Processors*processorThreads
	if points == 0 {
		return p, true
	}
	p = Plan{Blocks: size(sizeItems), Threads: width, SharedBytes: size(sizeShared), items: sizes[sizeItems], divisors: sizes[sizeCount:]}
	switch v.Form {
	case Team:
		ok = width >= 1 && width <= mostThreads
	case Group:
		ok = width <= mostItems && (k.Meets || width >= fewestShared && (v.Preferred || points < resident/8))
		const rounds = 16 // of a shared loop, if the device is full anyway
		width /= min(max(points*width/resident, 1), rounds)
		p.Threads = min(max(1<<bits.Len(uint(max(width, 1)-1)), emit.Warp), blockThreads)
	default:
		p.Blocks, p.Threads = (p.Blocks+blockThreads-1)/blockThreads, blockThreads
		if ok = true; v.Private {
			affordable := points / (sumsPerCopied * max(width, 1))
			ok, p.Blocks = 8*affordable >= min(p.Blocks, info.Processors*8), min(p.Blocks, affordable)
		}
	}
	if !ok || points > mostItems || p.SharedBytes > info.SharedBytes {
		return p, false
	}
	scratch := size(sizeBlockScratch) + p.Threads*size(sizeThreadScratch)
	if v.Strides {
		p.Blocks = min(p.Blocks, mostStriding)
	}
	if scratch > 0 || len(k.Results) > 0 || v.Private {
		// Fewer blocks than that may fit at once, and a last wave that is nearly empty matters less among several.
		const mostWaves, itemsPerWave = 8, 32
		waves := min(max(p.Blocks*p.Threads/(itemsPerWave*resident), 1), mostWaves)
		p.Blocks = min(p.Blocks, waves*resident/p.Threads, mostScratch/max(scratch, 1), (reportWords-failureWords)/max(len(k.Results), 1))
	}
	p.ScratchBytes, p.Busy = p.Blocks*scratch, min(p.Blocks*p.Threads, resident)
	if v.Form == Flat {
		p.Busy = min(p.Busy, points)
	}
	return p, p.Blocks > 0
}

// Args appends the arguments that follow the kernel's parameters. A later launch has a greater serial number.
func (p *Plan) Args(args []uint64, report, scratch driver.Memory, serial uint64) []uint64 {
	args = append(args, uint64(report), uint64(scratch), serial, p.items)
	for _, divisor := range p.divisors {
		args = append(args, reciprocal(max(divisor, 1)))
	}
	return args
}

// reciprocal returns m in the lower half and s in the upper, so that n*m >> s is n/d for any n below 2^31 (Granlund and
// Montgomery, 1994).
func reciprocal(d uint64) uint64 {
	shift := uint64(31 + bits.Len64(d-1))
	return shift<<32 | (1<<shift+d-1)/d
}
