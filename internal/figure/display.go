package figure

import (
	"fmt"
	"slices"
)

// MaxTiles is the most rows, and the most columns, in a grid of subplots.
const MaxTiles = 32

// Display is a window or an area of a form. It becomes one file.
type Display struct {
	// Name is that of the file, without an extension.
	Name  string
	Tiles []Tile

	// window is the display's own, or that of its form.
	window *Window
	// figures counts those that have had a tile.
	figures int
	// next is where the next drawing goes.
	next Place
	// pending says that the file does not show the present state.
	pending bool
	// saved says that the program has written the present state to a file of its own choice.
	saved bool
	// charged is the bytes that the gallery last counted for a pending display.
	charged int
	// dismissals is that of the screen when the display last changed.
	dismissals int
}

// Tile is a figure and where it stands.
type Tile struct {
	Place
	Figure *Figure
}

// Place is one cell of a grid that covers a display. Index counts from 0, row by row.
type Place struct{ Rows, Columns, Index int }

// newDisplay returns a display in a form's window, or if that is nil in its own.
func newDisplay(name string, window *Window) *Display {
	d := &Display{Name: name, window: window, next: Place{1, 1, 0}}
	if window == nil {
		d.window = &Window{Name: name, Display: d}
	}
	return d
}

// Subplot chooses the tile for later drawings.
func (d *Display) Subplot(place Place) error {
	err := place.check()
	if err == nil {
		d.next = place
	}
	return err
}

func (p Place) check() error {
	if min(p.Rows, p.Columns) < 1 || max(p.Rows, p.Columns) > MaxTiles {
		return fmt.Errorf("a grid has 1 to %d rows and columns, not %dx%d", MaxTiles, p.Rows, p.Columns)
	}
	if p.Index < 0 || p.Index >= p.Rows*p.Columns {
		return fmt.Errorf("tile %d is outside 0..%d", p.Index, p.Rows*p.Columns-1)
	}
	return nil
}

// chosen returns the figure in the chosen tile, or nil.
func (d *Display) chosen() *Figure {
	for _, tile := range d.Tiles {
		if tile.Place == d.next {
			return tile.Figure
		}
	}
	return nil
}

// figure returns the figure in the chosen tile. A new tile removes those that it covers.
func (d *Display) figure() *Figure {
	if figure := d.chosen(); figure != nil {
		return figure
	}
	d.figures++
	figure := &Figure{ID: fmt.Sprintf("%s#%d", d.Name, d.figures), display: d}
	d.Tiles = slices.DeleteFunc(d.Tiles, func(tile Tile) bool { return tile.overlaps(d.next) })
	d.Tiles = append(d.Tiles, Tile{d.next, figure})
	return figure
}

func (p Place) row() int    { return p.Index / p.Columns }
func (p Place) column() int { return p.Index % p.Columns }

func (p Place) overlaps(q Place) bool {
	// Part i of m overlaps part j of n.
	meet := func(i, m, j, n int) bool { return i*n < (j+1)*m && j*m < (i+1)*n }
	return meet(p.row(), p.Rows, q.row(), q.Rows) && meet(p.column(), p.Columns, q.column(), q.Columns)
}

func (d *Display) bytes() int {
	total := 0
	for _, tile := range d.Tiles {
		total += tile.Figure.bytes()
	}
	return total
}
