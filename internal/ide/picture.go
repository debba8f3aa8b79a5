package ide

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/tiff"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/figure/live"
)

// maxStackBytes is how much of a stack a click on its file reads.
const maxStackBytes = 1 << 30

// showPicture is a live.Hub whose one figure, "picture", is the image file that the parameter path names. Each request
// reads the file for itself, so that it is in memory only while a page looks at it.
func (f *folder) showPicture(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("path")
	file, info, err := f.openFile(name)
	if err != nil {
		answer(w, "show "+name, nil, err)
		return
	}
	screen := figure.NewScreen(nil)
	picture, err := pictureOf(r.Context(), name, io.NewSectionReader(file, 0, info.Size()))
	if _ = file.Close(); err == nil { // only read from
		screen.Pin("picture", picture)
	} else {
		screen.End(fmt.Errorf("cannot show %s: %w", name, err))
	}
	live.Hub(screen).ServeHTTP(w, r)
}

func pictureOf(ctx context.Context, name string, in *io.SectionReader) (picture figure.Figure, err error) {
	pixels, err := imagefile.Decode(in)
	if err != nil {
		return picture, err
	}
	pages := 1
	if stack, err := tiff.Index(in); err == nil && stack.Pages > 1 {
		// Pages that are damaged or differ make no volume, but the first can still be shown.
		if volume, err := volumeOf(ctx, in, stack, pixels); err == nil {
			pixels, pages = volume, volume.Extent(2)
		}
		if pages < stack.Pages {
			picture.Title = fmt.Sprintf("The first %d of %d pages", pages, stack.Pages)
		}
	}
	var shown *figure.Range // all but bytes are stretched, since a detector seldom fills its range
	if pixels.Elem() == array.Uint8 {
		shown = &figure.Range{High: math.MaxUint8}
	}
	picture.Image, err = figure.ImageOf(pixels, shown)
	picture.Image.IsStack = pages > 1
	picture.Image.Linear = slices.Contains([]string{".exr", ".hdr", ".pfm"}, strings.ToLower(path.Ext(name)))
	return picture, err
}

// volumeOf joins the grey pages of a stack along the third dimension, as many as maxStackBytes allows.
func volumeOf(ctx context.Context, in *io.SectionReader, stack *tiff.Stack, first *array.Array) (*array.Array, error) {
	if first.Extent(2) > 1 {
		return nil, fmt.Errorf("the pages have %d channels", first.Extent(2))
	}
	size := first.Elem().Size()
	pages := min(stack.Pages, max(maxStackBytes/(first.Len()*size), 1))
	volume, err := array.New(first.Elem(), first.Extent(0), first.Extent(1), pages)
	if err != nil {
		return nil, err
	}
	const cacheLine = 64
	to, together := volume.Storage().Acquire(array.ForWrite), max(cacheLine/size, 1)
	return volume, cores.Each((pages+together-1)/together, func(group int) error {
		var from [][]byte
		for number := group * together; number < min((group+1)*together, pages) && ctx.Err() == nil; number++ {
			page, err := stack.Page(in, number)
			if err != nil {
				return err
			} else if page.Elem() != first.Elem() || !slices.Equal(page.Shape(), first.Shape()) {
				return fmt.Errorf("page %d is unlike the first", number)
			}
			from = append(from, page.Storage().Acquire(array.ForRead))
		}
		for pixel := range first.Len() {
			run := to[(pixel*pages+group*together)*size:]
			for k, page := range from {
				for b := range size {
					run[k*size+b] = page[pixel*size+b]
				}
			}
		}
		return ctx.Err()
	})
}
