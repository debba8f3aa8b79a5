//go:build !amd64

package datafile

import "github.com/blazar-lang/blazar/internal/array"

const vectorUnit = 1

func convertVectors([]byte, array.Elem, []byte, array.Elem) (done int) { return 0 }

func narrowExtremes([]float32, *[vectorUnit]float32) (done int) { return 0 }
