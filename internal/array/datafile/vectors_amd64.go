package datafile

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/blazar-lang/blazar/internal/array"
)

// This file has vectors for the conversions that almost every image goes through. Each function takes whole units
// from the start, and returns how many numbers that was.

// vectorUnit is how many numbers the assembly takes at a time.
const vectorUnit = 16

//go:noescape
func widenAVX2(to *float32, from *byte, count, size int)

//go:noescape
func roundAVX2(to *byte, from *float32, count, size int)

//go:noescape
func extremesAVX2(from *float32, count int, lanes *[vectorUnit]float32)

func wholeUnits(count int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return count &^ (vectorUnit - 1)
}

func convertVectors(to []byte, toElem array.Elem, from []byte, fromElem array.Elem) (done int) {
	isSample := func(elem array.Elem) bool { return elem == array.Uint8 || elem == array.Uint16 }
	switch done = wholeUnits(len(to) / toElem.Size()); {
	case done > 0 && toElem == array.Float32 && isSample(fromElem):
		widenAVX2((*float32)(unsafe.Pointer(&to[0])), &from[0], done, fromElem.Size())
	case done > 0 && fromElem == array.Float32 && isSample(toElem):
		roundAVX2(&to[0], (*float32)(unsafe.Pointer(&from[0])), done, toElem.Size())
	default:
		return 0
	}
	return done
}

// narrowExtremes leaves the extremes of the numbers that it takes among those in lanes.
func narrowExtremes(from []float32, lanes *[vectorUnit]float32) (done int) {
	if done = wholeUnits(len(from)); done > 0 {
		extremesAVX2(&from[0], done, lanes)
	}
	return done
}
