package builtin

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/tiff"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func stackRows() []row {
	return []row{
		{"tiffread(path: string, pages?: reals, T?)", tiffread, "An object whose slices field is a cell vector with the pages of a TIFF stack, counted from 0, as imread gives them. Only the pages asked for are read, so a loop can go through a stack that is larger than memory. cat(2, ...slices) makes a volume."},
		{"tiffinfo(path: string)", tiffinfo, "An object with the number of pages of a TIFF stack, the size and the type of the first, its description, and the channels, slices and frames that ImageJ divides the pages into."},
		{"tiffwrite(path: string, pages, T?)", tiffwrite, "Saves a cell vector of images, or a cube whose last dimension counts the pages, as a TIFF stack. Samples keep their type, or are rounded and clipped to T."},
		{"tiffcreate(path: string)", tiffcreate, "Starts a TIFF stack that is written page by page."},
		{"tiffappend(stack, img: numbers, T?)", using("tiffcreate", tiffappend), "Adds a page, as tiffwrite does."},
		{"tiffclose(stack)", using("tiffcreate", closeResource), "Completes a stack. Only now does the file appear."},
	}
}

// knownStacks keeps the latest indexes, so that a loop over pages finds each at once.
type knownStacks struct{ list []knownStack }

type knownStack struct {
	*tiff.Stack
	info fs.FileInfo
}

func (k *knownStacks) index(in *io.SectionReader, info fs.FileInfo) (*tiff.Stack, error) {
	const kept = 8
	for _, known := range k.list {
		if os.SameFile(known.info, info) && known.info.Size() == info.Size() && known.info.ModTime().Equal(info.ModTime()) {
			return known.Stack, nil
		}
	}
	stack, err := tiff.Index(in)
	if err == nil {
		k.list = slices.Insert(k.list[:min(len(k.list), kept-1)], 0, knownStack{stack, info})
	}
	return stack, err
}

// readStack returns the object that read fills from the file of the first argument.
func (c call) readStack(read func(*io.SectionReader, *tiff.Stack, *value.Object) error) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	file, info, err := datafile.Open(path)
	if err != nil {
		return none, datafile.Error("read the image", path, err)
	}
	defer func() { _ = file.Close() }() // only read from
	in, result := io.NewSectionReader(file, 0, info.Size()), &value.Object{}
	stack, err := stateOf(c.Thread, func() *knownStacks { return &knownStacks{} }).index(in, info)
	if err == nil {
		err = read(in, stack, result)
	}
	return value.OfObject(result), datafile.Error("read the image", path, err)
}

func tiffread(c call) (value.Value, error) {
	return c.readStack(func(in *io.SectionReader, stack *tiff.Stack, result *value.Object) error {
		count, number := stack.Pages, func(i int) int { return i }
		if c.has(1) {
			numbers := c.array(1)
			count, number = numbers.Len(), func(i int) int { return truncate(value.At(numbers, i).Float()) }
		}
		pages, err := value.NewCell(value.Any, count)
		if err != nil {
			return err
		}
		result.Set("slices", value.OfCell(pages))
		ctx, depth := c.Context(), c.depth()
		return cores.Each(count, func(i int) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			pixels, err := stack.Page(in, number(i))
			if err == nil {
				depth.note(pixels.Elem())
				pages.Items[i], err = arrayResult(c.pixelsAs(pixels, 2))
			}
			return err
		})
	})
}

func tiffinfo(c call) (value.Value, error) {
	return c.readStack(func(in *io.SectionReader, stack *tiff.Stack, result *value.Object) error {
		first, err := stack.Page(in, 0)
		if err != nil {
			return err
		}
		size, err := value.IntVector(first.Shape()...)
		channels, frames := max(stack.ImageJ("channels"), 1), max(stack.ImageJ("frames"), 1)
		result.Set("pages", value.Int(stack.Pages))
		result.Set("size", size)
		result.Set("type", value.String(first.Elem().String()))
		result.Set("description", value.String(stack.Description))
		result.Set("channels", value.Int(channels))
		result.Set("slices", value.Int(max(stack.Pages/channels/frames, 1)))
		result.Set("frames", value.Int(frames))
		return err
	})
}

// stackWriter is a stack that is being written.
type stackWriter struct {
	*datafile.Output
	pages *tiff.Writer
}

// Commit implements closer.
func (w stackWriter) Commit() error {
	defer w.Discard()
	if err := w.pages.Finish(); err != nil {
		return err
	}
	return w.Output.Commit()
}

// addPage converts to the type that the third argument names.
func (c call) addPage(w *tiff.Writer, pixels *array.Array) error {
	pixels, err := c.samplesAs(pixels, 2)
	if err != nil {
		return err
	}
	return w.Add(pixels)
}

func tiffcreate(c call) (value.Value, error) {
	path := outputPath(c.text(0))
	return resourceResult(c.open("qstack", "write the image", path, func(ctx context.Context) (closer, error) {
		out, err := datafile.Create(ctx, path)
		return stackWriter{out, tiff.NewWriter(out)}, err
	}))
}

func tiffappend(c call, r *resource, w stackWriter) (value.Value, error) {
	return none, datafile.Error("write the image", r.path, c.addPage(w.pages, c.array(1)))
}

func tiffwrite(c call) (value.Value, error) {
	path := outputPath(c.text(0))
	return none, datafile.Error("write the image", path, datafile.Write(c.Context(), path, func(out *datafile.Output) error {
		w := tiff.NewWriter(out)
		if err := eachPage(c.args[1], func(page *array.Array) error { return c.addPage(w, page) }); err != nil {
			return err
		}
		return w.Finish()
	}))
}

func eachPage(pages value.Value, use func(*array.Array) error) error {
	if cell := pages.Cell(); cell != nil {
		for _, page := range cell.Items {
			if !isNumeric(page) {
				return errors.New("a page must be a numeric array, but got " + value.Describe(page))
			}
			if err := use(arrayOf(page)); err != nil {
				return err
			}
		}
		return nil
	}
	cube := pages.Array()
	if cube == nil || len(cube.Shape()) > 3 || cube.Len() == 0 {
		return errors.New("the pages must be a cell vector of images or a cube, but got " + value.Describe(pages))
	}
	// Neighbouring pages share the cube's cache lines, so they are taken out together.
	const cacheLine = 64
	size, count, pixels := cube.Elem().Size(), cube.Extent(2), cube.Extent(0)*cube.Extent(1)
	batch := make([]*array.Array, min(count, cacheLine/size))
	for i := range batch {
		var err error
		if batch[i], _, err = datafile.NewArray(cube.Elem(), cube.Shape()[:2]...); err != nil {
			return err
		}
	}
	from := array.Read[uint8](cube)
	for first := 0; first < count; first += len(batch) {
		batch = batch[:min(len(batch), count-first)]
		cores.Spans(pixels, 64*cacheLine, func(start, end int) {
			for i, page := range batch {
				datafile.Gather(array.Write[uint8](page)[start*size:], size, from, (start*count+first+i)*size, count*size, end-start, size)
			}
		})
		for _, page := range batch {
			if err := use(page); err != nil {
				return err
			}
		}
	}
	return nil
}
