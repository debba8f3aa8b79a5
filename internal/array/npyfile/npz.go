package npyfile

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Decode returns the one array of a .npy file, which has no name, or the wanted arrays of an archive in its order.
func Decode(in *io.SectionReader, wanted func(name string) bool) (entries []Entry, isArchive bool, err error) {
	if start, err := datafile.Bytes(in, 0, 2); err == nil && string(start) == "PK" {
		entries, err = decodeArchive(in, wanted)
		return entries, true, err
	}
	entry, err := decode(in, in.Size(), func(offset int64, data []byte) error { return datafile.Fill(in, offset, data) })
	return []Entry{entry}, false, err
}

func decodeArchive(in *io.SectionReader, wanted func(name string) bool) ([]Entry, error) {
	archive, err := zip.NewReader(in, in.Size())
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%w, or is a damaged archive", datafile.ErrCutShort)
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is used as a path
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReaderSize(r, 1<<16)) })
	var files []*zip.File
	left := uint64(in.Size())
	for _, file := range archive.File {
		if file.CompressedSize64 > left {
			return nil, fmt.Errorf("%w, or its arrays overlap", datafile.ErrCutShort)
		}
		left -= file.CompressedSize64
		if name, isArray := strings.CutSuffix(file.Name, ".npy"); isArray && !strings.HasPrefix(name, "__MACOSX/") && wanted(name) {
			files = append(files, file)
		}
	}
	entries := make([]Entry, len(files))
	return entries, cores.Each(len(files), func(i int) (err error) {
		entries[i], err = decodeMember(files[i])
		if entries[i].Name = strings.TrimSuffix(files[i].Name, ".npy"); err != nil {
			return fmt.Errorf("array %q: %w", entries[i].Name, err)
		}
		return nil
	})
}

func decodeMember(file *zip.File) (Entry, error) {
	r, err := file.Open()
	if err != nil {
		return Entry{}, err
	}
	defer func() { _ = r.Close() }() // only read from
	size := file.CompressedSize64
	if file.Method == zip.Deflate {
		size *= datafile.DeflateRatio
	}
	return decode(r, int64(min(size, file.UncompressedSize64)), func(_ int64, data []byte) error {
		if _, err := io.ReadFull(r, data); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, r) // the checksum is tested on reaching the end
		return err
	})
}

// EncodeArchive writes a .npz file.
func EncodeArchive(w io.Writer, entries []Entry) error {
	archive := zip.NewWriter(w)
	epoch := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // so that the same arrays give the same bytes
	for _, entry := range entries {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: entry.Name + ".npy", Modified: epoch})
		if err == nil {
			err = Encode(member, entry)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
