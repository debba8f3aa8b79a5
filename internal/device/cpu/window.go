package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

// An array that a queue both makes and uses up need never reach memory. A strip keeps only the rows between
// the stage that writes them and the last that reads them, in a window that stays in the cache. Kernels
// are handed an address that puts the rows of their iterations there. The array itself receives only the
// ends of each strip, for the seams.

const (
	// windowSlack is how many times the rows still needed must have gone by before those are moved to the front.
	windowSlack = 6
	// minWindowTiles is the size from which an array would leave the caches of the cores.
	minWindowTiles = 4
)

// temporary is an array of a queue that can be kept in windows.
type temporary struct {
	buffer int // in addresses
	bytes  []byte
}

// temporaries returns the arrays that the first stage to touch them overwrites and the last uses up.
func (f *fork) temporaries() []temporary {
	var found []temporary
	for buffer, address := range f.addresses {
		var uses []footprint
		for index, s := range f.stages {
			for k, own := range f.buffers[index] {
				if own == buffer {
					uses = append(uses, s.footprints[k])
				}
			}
		}
		// Iterations must write apart, since a strip hands on all that it may have written.
		isUnfit := func(use footprint) bool {
			return use.size != uses[0].size || use.stride == 0 || use.written && use.hi-use.lo > use.stride
		}
		if len(uses) > 0 && uses[0].overwrites && uses[len(uses)-1].dies && !uses[len(uses)-1].written &&
			!slices.ContainsFunc(uses, isUnfit) && uses[0].size >= minWindowTiles*f.host.device.tileBytes {
			found = append(found, temporary{buffer, bytesAt(address, int(uses[0].size))})
		}
	}
	return found
}

// window holds a temporary for one strip.
type window struct {
	temporary
	// The second half of scratch has the array's bytes from start on. A load that was hoisted above its
	// test may name any element, which the two halves always cover.
	scratch    *exec.Scratch
	start, end int64
	// handedOn is the bytes that the seams need and have yet to receive.
	handedOn []span
}

// openWindows prepares a strip. A temporary for which the system has no address space stays in its array.
func (f *fork) openWindows(st strip, temporaries []temporary) []*window {
	var windows []*window
	for _, t := range temporaries {
		size := int64(len(t.bytes))
		scratch, err := exec.TakeScratch(2 * int(size+cacheLine))
		if err != nil {
			continue
		}
		w := &window{temporary: t, scratch: scratch, start: size}
		private := span{-st.below[t.buffer].touched, st.above[t.buffer].touched}
		for index, own := range st.spans {
			for k, use := range f.stages[index].footprints {
				if f.buffers[index][k] != t.buffer || own.lo == own.hi {
					continue
				}
				touched := use.of(own).within(span{0, size})
				if w.start = min(w.start, touched.lo&^(cacheLine-1)); use.written {
					w.handedOn = append(w.handedOn, touched.within(span{0, private.lo}), touched.within(span{max(private.lo, private.hi), size}))
				}
			}
		}
		w.end = w.start
		windows = append(windows, w)
	}
	return windows
}

func (w *window) holding(bytes span) []byte {
	return w.scratch.Bytes[int64(len(w.scratch.Bytes))/2+bytes.lo-w.start:][:bytes.hi-bytes.lo]
}

// admit returns the address that stands for the array while some iterations run.
func (w *window) admit(use footprint, iterations span) uint64 {
	w.end = max(w.end, min(use.of(iterations).hi, int64(len(w.bytes))))
	return addressOf(w.scratch.Bytes[len(w.scratch.Bytes)/2:]) - uint64(w.start)
}

// slide lets go of the bytes below the first that is still needed, once they are many.
func (w *window) slide(needed int64) {
	kept := span{min(needed, w.end) &^ (cacheLine - 1), w.end}
	if kept.lo-w.start <= windowSlack*(kept.hi-kept.lo) {
		return
	}
	w.handOn(span{w.start, kept.lo})
	from := w.holding(kept)
	w.start = kept.lo
	copy(w.holding(kept), from)
}

func (w *window) handOn(leaving span) {
	for _, wanted := range w.handedOn {
		if part := wanted.within(leaving); part.lo < part.hi {
			copy(w.bytes[part.lo:], w.holding(part))
		}
	}
}

func (w *window) close() {
	w.handOn(span{w.start, w.end})
	w.scratch.Release()
}
