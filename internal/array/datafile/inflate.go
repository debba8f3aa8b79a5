package datafile

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"
)

// ErrDamaged says that compressed data does not decode to what it should.
var ErrDamaged = errors.New("its compressed data is damaged")

// Inflater decodes one block of zlib data after another. Its zero value is ready.
type Inflater struct{ reader io.ReadCloser }

// Inflate fills to with what from decodes to. More may follow, which is ignored.
func (z *Inflater) Inflate(to, from []byte) (err error) {
	if z.reader == nil {
		z.reader, err = zlib.NewReader(bytes.NewReader(from))
	} else {
		err = z.reader.(zlib.Resetter).Reset(bytes.NewReader(from), nil)
	}
	if err == nil {
		_, err = io.ReadFull(z.reader, to)
	}
	if err != nil {
		return ErrDamaged
	}
	// The checksum is tested on reaching the end.
	if _, err := z.reader.Read(make([]byte, 1)); errors.Is(err, zlib.ErrChecksum) {
		return ErrDamaged
	}
	return nil
}
