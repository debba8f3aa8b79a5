package matmul

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Piece is a run of terms that lie side by side in each row of a Spliced product.
type Piece struct {
	Width int
	// Terms has, for each tap of the filter, the first of the weights' terms that the piece meets.
	Terms []int
}

// Schedule says in what order a Spliced product takes its terms and columns. It is data, so that layers of all shapes
// share their code.
//
// The terms are cut into layers, whose weights stay in the far cache for a block of columns. A layer is a list of
// segments, each a part of one piece. The table has the place of each layer's first segment, one more to end the last
// layer, and the segments. For a GPU it is just a segment for each term.
type Schedule struct {
	Table []int32

	tile                                  tileShape
	points, columns, terms, layers, depth int
	used, panels, pointStep               int
}

// The fields of a segment.
const (
	segmentPiece  = iota
	segmentOffset // in the piece
	segmentLength
	segmentPosition // in the layer
	segmentTerms    // one for each tap
)

// The sizes of a call.
const (
	sizeRows = iota
	sizeColumns
	sizeTerms     // of the weights
	sizeUsedTerms // of each sum
	sizeLayers
	sizeDepth // of the deepest layer
	sizePointStep
	sizeTaskRows
	sizeTaskPanels
	sizeCrews // that take turns at the tasks, each with its own scratch

	// SizeCount is the length of Schedule.Sizes.
	SizeCount
)

const (
	// layerTerms bounds a layer, over all points. It decides nothing about rounding.
	layerTerms = 960
	// mostPanels bounds a block of columns, and waitingSums the sums that a task keeps between layers.
	mostPanels  = 16
	waitingSums = 1 << 17
)

func splicedTile(machine kernel.Machine) tileShape { return tileFor(machine, 4, array.MaxNumbers) }

// cachedWeights returns how many weights a task keeps in the far cache.
func cachedWeights(machine kernel.Machine) int {
	return max(machine.FarCache/2/4, layerTerms*splicedTile(machine).panelWidth)
}

func ceilDiv(x, y int) int { return (x + y - 1) / y }

// NewSchedule plans the product of some pieces with packed weights of so many columns and terms. Under a filter the
// pieces are equally wide, and each is followed by its values at the further points.
func NewSchedule(machine kernel.Machine, columns, terms int, pieces []Piece, filter Filter) *Schedule {
	s := &Schedule{tile: splicedTile(machine), points: filter.Points(), columns: columns, terms: terms, pointStep: pieces[0].Width}
	for _, piece := range pieces {
		s.used += piece.Width
	}
	s.depth = ceilDiv(s.used, ceilDiv(s.used, layerTerms/max(s.points, 2)))
	if machine.AlwaysBlocks() {
		s.depth = 1
	}
	s.layers = ceilDiv(s.used, s.depth)
	s.panels = min(cachedWeights(machine)/(s.points*s.depth*s.tile.panelWidth), mostPanels)

	var segments []int32
	position := 0
	for number, piece := range pieces {
		for offset := 0; offset < piece.Width; {
			if position == 0 {
				s.Table = append(s.Table, int32(s.layers+1+len(segments)))
			}
			length := min(piece.Width-offset, s.depth-position)
			segments = append(segments, int32(number), int32(offset), int32(length), int32(position))
			for _, term := range piece.Terms {
				segments = append(segments, int32(term+offset))
			}
			offset, position = offset+length, (position+length)%s.depth
		}
	}
	if s.Table = append(append(s.Table, int32(s.layers+1+len(segments))), segments...); machine.AlwaysBlocks() {
		s.Table = segments
	}
	return s
}

// IsNarrow reports whether the columns do not fill a panel, which takes other code.
func (s *Schedule) IsNarrow() bool { return s.columns < s.tile.panelWidth }

// ScratchSize returns how many numbers of scratch any product needs on so many threads.
func ScratchSize(machine kernel.Machine, threads int) int {
	return threads * (waitingSums + cachedWeights(machine))
}

// Sizes returns the values of Spliced.Sizes for so many rows, which so many threads share.
func (s *Schedule) Sizes(rows, threads int) [SizeCount]int {
	crews := max(min(rows*s.points*s.used*s.columns/taskWork, threads), 1)
	panels := ceilDiv(s.columns, s.tile.panelWidth)
	// Crews get equally many tasks. They divide the columns if they can, so that each reads other weights.
	across, down := ceilDiv(ceilDiv(panels, s.panels), crews)*crews, 1
	if across > panels {
		across = panels
		down = max(min(crews/panels, rows/s.tile.rows), 1)
	}
	taskPanels := ceilDiv(panels, across)
	if s.layers > 1 {
		down = max(down, ceilDiv(rows, waitingSums/(s.points*taskPanels*s.tile.panelWidth)-2*s.tile.rows))
	}
	return [...]int{
		sizeRows: rows, sizeColumns: s.columns, sizeTerms: s.terms, sizeUsedTerms: s.used, sizeLayers: s.layers, sizeDepth: s.depth,
		sizePointStep: s.pointStep, sizeTaskRows: ceilDiv(ceilDiv(rows, down), s.tile.rows) * s.tile.rows, sizeTaskPanels: taskPanels, sizeCrews: crews,
	}
}
