package npyfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func all(string) bool { return true }

func file(descr, fortran, shape, data string) []byte {
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return fmt.Appendf(nil, "%s\x01\x00%c\x00%s%s", signature, len(text), text, data)
}

func deflated(data []byte) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	filetest.Must(filetest.Must(w.Create("a.npy")).Write(data))
	return filetest.Must(&archive, w.Close()).Bytes()
}

var files = []struct {
	data  []byte
	shape []int
	want  any
}{
	{file("'|b1'", "False", "2,", "\x01\x00"), []int{2}, []float64{1, 0}},
	{file("'>i2'", "False", "", "\xff\xfe"), nil, []float64{-2}},
	{file("'>f2'", "False", "1L, 1L", "\xc1\x00"), []int{1, 1}, []float64{-2.5}},
	{file("'>c8'", "False", "1,", "\x3f\x80\x00\x00\x40\x00\x00\x00"), []int{1}, []float64{1, 2}},
	{file("'<f16'", "False", "1,", "\x00\x00\x00\x00\x00\x00\x00\xc0\x00\xc0junk.."), []int{1}, []float64{-3}},
	{file("'<f16'", "False", "1,", "\x00\x00\x00\x00\x00\x00\x00\x80\xff\x7fjunk.."), []int{1}, []float64{math.Inf(1)}},
	{file("'|u1'", "True", "2, 3", "\x00\x03\x01\x04\x02\x05"), []int{2, 3}, []float64{0, 1, 2, 3, 4, 5}},
	{file("'<f8'", "True", "0, 3", ""), []int{0, 3}, []float64{}},
	{file("'|S3'", "False", "2,", "abcd\x00\x00"), []int{2}, []string{"abc", "d"}},
	{file("'>U1'", "False", "", "\x00\x00\x00\xe9"), nil, []string{"é"}},
}

func TestDecode(t *testing.T) {
	for _, f := range files {
		for _, data := range [][]byte{f.data, deflated(f.data)} {
			entries, _, err := Decode(filetest.Input(data), all)
			if err != nil {
				t.Fatalf("%q: %v", f.data, err)
			}
			var got any = entries[0].Texts
			if entries[0].Numbers != nil {
				got = filetest.Numbers(entries[0].Numbers)
			}
			if fmt.Sprint(got) != fmt.Sprint(f.want) || !slices.Equal(entries[0].Shape, f.shape) {
				t.Errorf("%q: got %v of the shape %v", f.data, got, entries[0].Shape)
			}
			for size := range len(data) {
				if _, _, err := Decode(filetest.Input(data[:size]), all); err == nil {
					t.Errorf("%q was accepted", data[:size])
				}
			}
		}
	}
}

func TestFortranOrderInFourDimensions(t *testing.T) {
	shape := []int{70, 2, 3, 65}
	stored := filetest.Must(array.New(array.Int32, 70*2*3*65, 1))
	for i := range stored.Len() {
		array.Write[int32](stored)[i] = int32(((i%70*2+i/70%2)*3+i/140%3)*65 + i/420)
	}
	for i, x := range array.Read[int32](filetest.Must(rowMajor(stored, shape))) {
		if int(x) != i {
			t.Fatalf("element %d is that of %d", i, x)
		}
	}
}

func TestFaults(t *testing.T) {
	for cause, data := range map[string][]byte{
		"not a .npy":                []byte("1,2,3"),
		"pickled":                   file("'|O'", "False", "1,", "..."),
		"record arrays":             file("[('a', '<i4')]", "False", "1,", "...."),
		`"M8[ns]"`:                  file("'<M8[ns]'", "False", "1,", "........"),
		"30000x30000, which":        file("'<f4'", "False", "30000, 30000", "...."),
		"size of 4294967296x":       deflated(file("'<f4'", "False", "4294967296, 4294967296", "....")),
		"size of -1":                file("'<f4'", "False", "-1,", "...."),
		"1000000000 elements of no": file("'<U0'", "False", "1000000000,", ""),
	} {
		_, _, err := Decode(filetest.Input(data), all)
		filetest.WantError(t, err, cause)
	}
}

func TestEncodeFollowsTheFormat(t *testing.T) {
	var got bytes.Buffer
	numbers := filetest.Must(array.New(array.Uint16, 2))
	array.Write[uint16](numbers)[1] = 0x0102
	want := fmt.Sprintf("%s\x01\x00v\x00%-117s\n\x00\x00\x02\x01", signature, "{'descr': '<u2', 'fortran_order': False, 'shape': (2,), }")
	if err := Encode(&got, Entry{Shape: []int{2}, Numbers: numbers}); err != nil || got.String() != want {
		t.Errorf("got %q and %v", &got, err)
	}
}

// What is read must come back the same after it is written.
func FuzzDecode(f *testing.F) {
	for _, seed := range files {
		f.Add(seed.data)
	}
	f.Add(deflated(files[0].data))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _, err := Decode(filetest.Input(data), func(name string) bool { return len(name) < 100 && name != "__MACOSX" })
		if err != nil {
			return
		}
		var first, second bytes.Buffer
		filetest.Must(0, EncodeArchive(&first, entries))
		if entries, _, err = Decode(filetest.Input(first.Bytes()), all); err != nil {
			t.Fatal(err)
		}
		if filetest.Must(0, EncodeArchive(&second, entries)); !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("%q became %q", &first, &second)
		}
	})
}
