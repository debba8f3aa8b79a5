package datafile

import (
	"bytes"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"testing"
)

func deflated(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, level)
	_, _ = w.Write(data) // a buffer takes all
	_ = w.Close()
	return out.Bytes()
}

// patchy returns noise with rare values, runs, and repeats from near and far.
func patchy(random *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		distance, spread := 1+random.IntN(1<<random.IntN(16)), float64(random.IntN(9))
		for range random.IntN(1 << random.IntN(10)) {
			if distance%2 == 1 && distance <= len(data) {
				data = append(data, data[len(data)-distance])
			} else {
				data = append(data, byte(int(spread*random.ExpFloat64())))
			}
		}
	}
	return data[:size]
}

func TestInflateUndoesEveryLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var z Inflater
	for _, size := range []int{0, 1, 20, 300, 5000, 200_000} {
		for _, level := range []int{zlib.HuffmanOnly, zlib.NoCompression, zlib.BestSpeed, zlib.DefaultCompression} {
			data := patchy(random, size)
			compressed := deflated(data, level)
			for _, wanted := range []int{size, size / 2} {
				if got := make([]byte, wanted); z.Inflate(got, compressed) != nil || !bytes.Equal(got, data[:wanted]) {
					t.Errorf("%d of %d bytes at level %d are wrong", wanted, size, level)
				}
			}
			compressed[len(compressed)-1]++
			if z.Inflate(data, compressed) == nil || z.Inflate(data, compressed[:len(compressed)-5]) == nil || z.Inflate(make([]byte, size+1), compressed) == nil {
				t.Errorf("damage to %d bytes at level %d was not noticed", size, level)
			}
		}
	}
}

func FuzzInflate(f *testing.F) {
	for _, size := range []int{20, 900} {
		f.Add(deflated(patchy(rand.New(rand.NewPCG(1, 2)), size), zlib.DefaultCompression))
	}
	f.Fuzz(func(t *testing.T, compressed []byte) {
		got := make([]byte, 800)
		err := new(Inflater).Inflate(got, compressed)
		r, notZlib := zlib.NewReader(bytes.NewReader(compressed))
		if notZlib != nil {
			return
		}
		want := make([]byte, len(got)+1<<17)
		if n, _ := io.ReadFull(r, want); n >= len(got) && err == nil && !bytes.Equal(got, want[:len(got)]) {
			t.Error("the library reads other bytes")
		}
	})
}
