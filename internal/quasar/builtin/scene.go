package builtin

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
)

// sampleScene is a landscape with what image filters are tried on: gradients, edges and fine texture.
func sampleScene(elem array.Elem) (*array.Array, error) {
	const side = 512
	scene, err := array.New(elem, side, side, 3)
	if err != nil {
		return nil, err
	}
	for i := range side * side {
		colour := sceneColour(float64(i%side)/side, float64(i/side)/side)
		for channel, level := range colour {
			colour[channel] = math.Round(level)
		}
		scene.SetReals(3*i, colour[:])
	}
	return scene, nil
}

// sceneColour takes x to the right and y downwards, both from 0 to 1.
func sceneColour(x, y float64) [3]float64 {
	const horizon = 0.68
	ridge := 0.5 + 0.07*math.Sin(7*x+1) + 0.025*math.Sin(23*x)
	switch {
	case x > 0.2 && x < 0.4 && y > 0.58 && y < 0.76: // a wall with windows
		if math.Mod(x, 0.05) > 0.012 && math.Mod(x, 0.05) < 0.038 && math.Mod(y, 0.06) < 0.03 {
			return [3]float64{35, 45, 70}
		}
		return [3]float64{235, 222, 195}
	case y <= 0.58 && y > 0.47+0.9*math.Abs(x-0.3): // its roof
		tiles := 18 * math.Sin(500*y)
		return [3]float64{180 + tiles, 60 + tiles, 45}
	case y > horizon: // furrows that narrow into the distance
		furrow := 35 * math.Sin(30*(x-0.6)/(y-horizon+0.1))
		return [3]float64{110 + furrow, 150 + furrow/2, 55 - furrow/2}
	case y > ridge:
		shade := 200*(y-ridge) + 6*math.Sin(90*x)*math.Sin(130*y)
		return [3]float64{55 + shade/2, 80 + shade, 100}
	case math.Hypot(x-0.74, y-0.2) < 0.08:
		return [3]float64{255, 235, 150}
	default:
		return [3]float64{70 + 290*y, 130 + 130*y, 225 - 60*y}
	}
}
