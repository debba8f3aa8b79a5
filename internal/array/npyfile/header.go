package npyfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	signature = "\x93NUMPY"
	// maxHeader is far above any header but that of a record array.
	maxHeader     = 1 << 16
	maxDimensions = 64
)

// header is the Python dictionary that describes an array.
type header struct {
	// kind is NumPy's letter for the type, and size the number after it.
	kind               byte
	size               int
	bigEndian, fortran bool
	shape              []int
}

// readHeader also returns the bytes that it has read.
func readHeader(r io.Reader) (header, int, error) {
	const versionAt, lengthAt = 6, 8
	start := make([]byte, lengthAt+4)
	n, err := io.ReadFull(r, start[:lengthAt+2])
	if common := min(n, len(signature)); string(start[:common]) != signature[:common] {
		return header{}, 0, errors.New("it is not a .npy or .npz file of NumPy")
	}
	if err == nil && start[versionAt] > 1 {
		_, err = io.ReadFull(r, start[n:])
		n = len(start)
	}
	length := int(binary.LittleEndian.Uint32(start[lengthAt:]))
	switch {
	case err != nil:
		return header{}, 0, err
	case start[versionAt] < 1 || start[versionAt] > 3:
		return header{}, 0, fmt.Errorf("version %d of the format is not supported", start[versionAt])
	case length > maxHeader:
		return header{}, 0, fmt.Errorf("its header claims %d bytes", length)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return header{}, 0, err
	}
	h, err := parseHeader(string(text))
	return h, n + length, err
}

func parseHeader(text string) (h header, err error) {
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), ""), `"`, "'")
	between := func(before, after string) (string, bool) {
		_, rest, opened := strings.Cut(text, before)
		inside, _, closed := strings.Cut(rest, after)
		return inside, opened && closed
	}
	if strings.Contains(text, "'descr':[") {
		return h, errors.New("record arrays are not supported; save each field as an array of a .npz file")
	}
	descr, hasType := between("'descr':'", "'")
	shape, hasShape := between("'shape':(", ")")
	h.fortran, h.bigEndian = strings.Contains(text, "'fortran_order':True"), strings.HasPrefix(descr, ">")
	descr = strings.TrimLeft(descr, "<>|=")
	if !hasType || !hasShape || descr == "" || !h.fortran && !strings.Contains(text, "'fortran_order':False") {
		return h, errors.New("its header is damaged")
	}
	if h.kind = descr[0]; h.kind == 'O' {
		return h, errors.New("it holds pickled Python objects, which are not supported; save numeric arrays")
	}
	size, err := strconv.ParseUint(descr[1:], 10, 31)
	if h.size = int(size); err != nil {
		return h, fmt.Errorf("the type %q is not supported", descr)
	}
	for extent := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(extent, "L")) // Python 2's long
		if err != nil || len(h.shape) == maxDimensions {
			return h, fmt.Errorf("its header claims a size of (%.80s)", shape)
		}
		h.shape = append(h.shape, n)
	}
	return h, nil
}

// encode returns all that comes before the data, padded as NumPy does.
func (h header) encode() []byte {
	const prefixSize, alignment = 10, 64
	byteOrder, shape := '<', ""
	if h.size == 1 && h.kind != 'U' {
		byteOrder = '|'
	}
	for _, extent := range h.shape {
		shape += strconv.Itoa(extent) + ","
	}
	text := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", byteOrder, h.kind, h.size, shape)
	text += strings.Repeat(" ", alignment-1-(prefixSize+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(signature+"\x01\x00"), uint16(len(text))), text...)
}
