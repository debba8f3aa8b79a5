// Package tiff reads and writes TIFF and BigTIFF files, one page at a time.
//
// Go's TIFF packages stop at unsigned samples of 16 bits, so this one reads strips and tiles itself, on all
// cores, and leaves them only the rare run-length fax, old JPEG and raw YCbCr. Pages keep the type and the numbers
// of their samples, except that fewer than 8 bits are stretched to 0..255. Thumbnails are not pages. The
// orientation field is ignored, as microscopy software does. Pages are written uncompressed.
package tiff

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// MaxPages is the most pages in a file.
const MaxPages = 1 << 24

// Stack is the index of a file's pages. It holds no pixels, and does not keep the file open.
type Stack struct {
	Pages int
	// Description is that of the first page.
	Description string

	// directories has an offset for each page, or only one if the pages lie stride bytes apart.
	directories []int64
	stride      int64
}

// Index finds the pages of a file.
func Index(in *io.SectionReader) (*Stack, error) { return index(in, MaxPages+1) }

// Decode returns the first page of a file.
func Decode(in *io.SectionReader) (*array.Array, error) {
	stack, err := index(in, 1)
	if err != nil {
		return nil, err
	}
	return stack.Page(in, 0)
}

// Probe reports whether a file is a TIFF, and whether its first page is followed by one of the same size. Other pages
// are the levels of a pyramid, or labels.
func Probe(in *io.SectionReader) (isTIFF, isStack bool) {
	c, _, err := openContainer(in)
	if err != nil {
		return false, false
	}
	stack, err := index(in, 2)
	if err != nil || stack.Pages == 1 {
		return true, false
	}
	var sizes [2][2]int
	for i := range sizes {
		if d, err := c.directory(stack.directories[min(i, len(stack.directories)-1)]); err == nil {
			sizes[i] = [2]int{d.get(imageLength, 0), d.get(imageWidth, 0)}
		}
	}
	return true, sizes[0] == sizes[1]
}

// index stops after limit directories.
func index(in *io.SectionReader, limit int) (*Stack, error) {
	c, offset, err := openContainer(in)
	if err != nil {
		return nil, err
	}
	stack, seen, spent := &Stack{}, map[int64]bool{}, int64(0)
	var first, thumbnail *directory
	for offset != 0 && len(stack.directories) < limit {
		d, err := c.directory(offset)
		if err != nil {
			return nil, err
		}
		if spent += int64(len(d.fields)); seen[offset] || spent > in.Size() {
			return nil, errors.New("its pages overlap or form a loop")
		}
		seen[offset] = true
		const reducedResolution = 1
		if d.get(newSubfileType, 0)&reducedResolution == 0 {
			if stack.directories = append(stack.directories, offset); first == nil {
				first = d
			}
		} else if thumbnail == nil {
			thumbnail = d
		}
		offset = d.next
	}
	if first == nil && thumbnail == nil {
		return nil, errors.New("it has no pages")
	} else if first == nil {
		first, stack.directories = thumbnail, []int64{thumbnail.offset}
	}
	stack.Pages, stack.Description = len(stack.directories), first.text(imageDescription)
	if images := stack.ImageJ("images"); first.next == 0 && images > 1 {
		if err := stack.addUnlisted(first, images); err != nil {
			return nil, err
		}
	}
	if stack.Pages > MaxPages {
		return nil, fmt.Errorf("it has more than %d pages", MaxPages)
	}
	return stack, first.err
}

// addUnlisted handles the stacks that ImageJ writes beyond 4 GB: one directory, and the pixels of all pages in a row.
func (s *Stack) addUnlisted(first *directory, images int) error {
	p, err := describe(first)
	if err != nil {
		return err
	}
	size := int64(p.rows) * int64(p.rowBytes()) * int64(p.planes())
	// A page that another program cut from a stack often keeps the stack's description.
	if fit := (first.in.Size() - p.offsets[0]) / size; p.compression != uncompressed || fit < 2 {
		return nil
	} else if fit < int64(images) {
		return fmt.Errorf("%w: it holds %d of its %d pages", datafile.ErrCutShort, fit, images)
	}
	s.Pages, s.stride = images, size
	return nil
}

func (s *Stack) isImageJ() bool { return strings.HasPrefix(s.Description, "ImageJ=") }

// ImageJ returns a count from ImageJ's description, such as that of channels, slices or frames, or else 0.
func (s *Stack) ImageJ(key string) int {
	if !s.isImageJ() {
		return 0
	}
	_, rest, _ := strings.Cut(s.Description, "\n"+key+"=")
	text, _, _ := strings.Cut(rest, "\n")
	count, _ := strconv.Atoi(text)
	return max(count, 0)
}

// Page returns a page, counted from 0, of the file that was indexed.
func (s *Stack) Page(in *io.SectionReader, number int) (*array.Array, error) {
	if number < 0 || number >= s.Pages {
		return nil, fmt.Errorf("page %d is outside 0..%d", number, s.Pages-1)
	}
	pixels, err := s.page(in, number)
	if err != nil && s.Pages > 1 {
		err = fmt.Errorf("page %d: %w", number, err)
	}
	return pixels, err
}

func (s *Stack) page(in *io.SectionReader, number int) (*array.Array, error) {
	c, _, err := openContainer(in)
	if err != nil {
		return nil, err
	}
	d, err := c.directory(s.directories[min(number, len(s.directories)-1)])
	if err != nil {
		return nil, err
	}
	p, err := describe(d)
	if err != nil {
		return nil, err
	}
	for i := range p.offsets {
		p.offsets[i] += int64(number) * s.stride
	}
	// To ImageJ a palette is only a way to show the measured values.
	if s.isImageJ() && (p.photometric == palette || p.photometric == whiteIsZero) {
		p.photometric = blackIsZero
	}
	return p.decode()
}
