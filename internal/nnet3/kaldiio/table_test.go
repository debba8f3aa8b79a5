package kaldiio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolder moves to a new folder with some files, given as names and contents in turn.
func inFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		must(t, os.WriteFile(pair[0], []byte(pair[1]), 0o666))
	}
}

func show(key string, a Array) string {
	if a.IsVector {
		return fmt.Sprintf("%s%v;", key, a.Data)
	}
	return fmt.Sprintf("%s%dx%d%v;", key, a.Rows, a.Cols, a.Data)
}

// contents shows the entries of a table, followed by its error and its warnings.
func contents(rspecifier string, stdin io.Reader) (text string) {
	var warnings string
	files := &Files{Stdin: stdin, Warn: func(message string) { warnings += " warning: " + message }}
	table, err := OpenTable(files, rspecifier, (*Reader).Array)
	for err == nil {
		var key string
		var a Array
		if key, a, err = table.Next(); err == nil {
			text += show(key, a)
		} else {
			table.Close()
		}
	}
	if !errors.Is(err, io.EOF) {
		text += " error: " + err.Error()
	}
	return text + warnings
}

// bare encodes strings as they are, and numbers in binary.
func bare(values ...any) string {
	var data []byte
	for _, v := range values {
		if text, ok := v.(string); ok {
			v = []byte(text)
		}
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return string(data)
}

func inUTF16(text string) string { return bare(utf16.Encode([]rune("\uFEFF" + text))) }

func TestArchives(t *testing.T) {
	matrix := bare("\x00BFM \x04", int32(2), "\x04", int32(1), []float32{1, 2})
	cases := []struct{ name, data, want string }{
		{"empty", "", ""},
		{"text", "a  [\n  1 2 \n  3 4 ]\nb  [ 5 -inf NaN ]\nc [ ]\n", "a2x2[1 2 3 4];b[5 -Inf NaN];c[];"},
		{"terse text", "\n\na\t[1 2;3 4\n\n]b [5]", "a2x2[1 2 3 4];b[5];"},
		{"CRLF and a BOM", "\uFEFFa [\r\n1 2\r\n3 4 ]\r\n", "a2x2[1 2 3 4];"},
		{"UTF-16", inUTF16("a [\r\n1 2\r\n3 4 ]\r\n"), "a2x2[1 2 3 4];"},
		{"mixed", "a " + matrix + "b [ 3 ]\nc " + matrix, "a2x1[1 2];b[3];c2x1[1 2];"},
		{"doubles", bare("a \x00BDV \x04", int32(1), 0.5, "b \x00BDM \x04", int32(1), "\x04", int32(1), 2.0), "a[0.5];b1x1[2];"},
		{"CM2", bare("a \x00BCM2 ", []float32{1, 65535}, []int32{1, 2}, []uint16{0, 7}), "a1x2[1 8];"},
		{"CM3", bare("a \x00BCM3 ", []float32{-1, 510}, []int32{2, 1}, []uint8{1, 255}), "a2x1[1 509];"},
		{"CM", bare("a \x00BCM ", []float32{0, 65535}, []int32{2, 2}, []uint16{0, 128, 256, 319, 1, 1, 513, 513}, []uint8{32, 255, 64, 65}), "a2x2[64 1 319 5];"},
		{"ragged", "a [\n1 2\n3 ]", ` error: cannot read "a" in "ark:-": line 3: row 2 of a matrix has 1 numbers, but those before it have 2`},
		{"commas", "a [ 1,5 ]", ` error: cannot read "a" in "ark:-": line 1: expected a number, found "1,5"`},
		{"cut after a key", "a " + matrix + "b ", `a2x1[1 2]; error: cannot read "b" in "ark:-": byte 27: the file is cut short`},
		{"no key", matrix, ` error: cannot read "ark:-": line 1: expected a key, but found a binary object: this is not an archive`},
		{"an scp file", "a b.ark:2\n", ` error: cannot read "a" in "ark:-": line 1: expected [, found "b.ark:2"`},
		{"a false size", bare("a \x00BFM \x04", int32(40000), "\x04", int32(40000)), ` error: cannot read "a" in "ark:-": byte 17: the file is cut short`},
	}
	for _, c := range cases {
		for _, stream := range []io.Reader{strings.NewReader(c.data), iotest.OneByteReader(strings.NewReader(c.data))} {
			if got := contents("ark:-", stream); got != c.want {
				t.Errorf("%s: got\n%s, want\n%s", c.name, got, c.want)
			}
		}
	}
}

func TestSpecifiersAndScripts(t *testing.T) {
	inFolder(t, "m.ark", "m [ 1 2 3\n4 5 6\n7 8 9 ]\nv [ 1 2 3 ]\n", "cut.ark", "a [ 1 ]\nb [ 2")
	for _, c := range []struct{ table, script, want string }{
		{"scp:-", "a m.ark:2[1:2]\r\n\r\nb\tm.ark:2[:,2:2] \nc m.ark:26[1:1]", "a2x3[4 5 6 7 8 9];b3x1[3 6 9];c[2];"},
		{"scp:-", "a m.ark:2[2:5,0:1]", "a1x2[7 8]; warning: the range 2:5 is cut"},
		{"scp:-", "a m.ark:2[2:6]", ` error: cannot read "a" in "scp:-": "m.ark:2[2:6]": the range 2:6 is beyond the 3 rows`},
		{"scp:-", "a m.ark:2[:,1:3]", "the range 1:3 is beyond the 3 columns"},
		{"scp:-", "a m.ark:999", `"m.ark:999": byte 999: the file is cut short`},
		{"scp:-", "a echo [ 1 ] |\nb\n", `a[1]; error: cannot read "scp:-": line 2: the key "b" has no file name after it`},
		{"scp:-", "a exit 3 |", `the file is cut short; the command "exit 3" failed: exit status 3`},
		{"scp:-", "a echo [ 1 ]; exit 3 |", `error: cannot read "a" in "scp:-": "echo [ 1 ]; exit 3 |": the command`},
		{"p,scp:-", "a absent:4\nb m.ark:26", `b[1 2 3]; warning: cannot read "a"`},
		{"ark,p:cut.ark", "", `a[1]; warning: cannot read "b"`},
		{"ark:echo a [ 1 ]; exit 2 |", "", `a[1]; error: cannot read "ark:echo a [ 1 ]; exit 2 |": the command`},
		{"m.ark", "", "starts with ark: or scp:"},
		{"ark,scp:m.ark", "", "its options are ark or scp"},
		{"ark,f:m.ark", "", `"f" is not an option`},
		{"ark:| cat m.ark", "", "a | must come last"},
		{"ark:absent", "", `cannot read "ark:absent": no such file`},
	} {
		if got := contents(c.table, strings.NewReader(c.script)); !strings.Contains(got, c.want) {
			t.Errorf("%s %q: got\n%s, want\n%s", c.table, c.script, got, c.want)
		}
	}
}

func TestACommandThatFailsAfterTakingAllIsAnError(t *testing.T) {
	w, err := new(Files).CreateTable("ark:| cat >/dev/null; exit 3")
	must(t, err)
	must(t, w.Write("a", Vector([]float32{1})))
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "exit status 3") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	inFolder(t, "list.scp", "k0 k0\nk1 | cat >k1\nk2 k2\nk3 k3\n", "back.scp", "k0 k0\nk1 k1\nk2 k2\nk3 k3\n")
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range [][2]string{
		{"ark:a", "ark:a"}, {"ark,t:a", "ark:cat a |"}, {"ark,scp:a,s", "scp:s"}, {"t,ark,f,scp:a,s", "scp:s"}, {"ark:| cat >a", "ark:a"}, {"scp:list.scp", "scp:back.scp"},
	} {
		w, err := new(Files).CreateTable(c[0])
		must(t, err)
		var want string
		for i, shape := range [][2]int{{1, 5}, {1, 3}, {700, 30}, {2, 2}} {
			a := Array{Matrix{Rows: shape[0], Cols: shape[1]}, i == 0}
			for range a.Rows * a.Cols {
				a.Data = append(a.Data, float32(random.IntN(4000)-2000)/8)
			}
			key := fmt.Sprint("k", i)
			if want += show(key, a); a.Rows == 1 {
				must(t, w.Write(key, a))
				continue
			}
			must(t, w.BeginMatrix(key, a.Rows, a.Cols))
			must(t, w.WriteRows(a.Row(0)))
			must(t, w.WriteRows(a.RowRange(1, a.Rows).Data))
		}
		if must(t, w.Close()); contents(c[1], nil) != want {
			t.Errorf("%s: got %.300s", c[0], contents(c[1], nil))
		}
	}
}

func TestTextHasKaldisLayout(t *testing.T) {
	var out bytes.Buffer
	w, err := (&Files{Stdout: &out}).CreateTable("ark,t:-")
	must(t, err)
	must(t, w.Write("m", Array{Matrix: Matrix{Rows: 2, Cols: 2, Data: []float32{1.0 / 3, 1e-5, 1e7, 1234567}}}))
	must(t, w.Write("v", Vector([]float32{float32(math.Inf(-1)), float32(math.NaN())})))
	must(t, w.Write("e", Array{}))
	must(t, w.Close())
	if want := "m  [\n  0.3333333 1e-05 \n  1e+07 1234567 ]\nv  [ -inf nan ]\ne  [ ]\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestAnUnfinishedEntryIsDropped(t *testing.T) {
	inFolder(t)
	for _, columns := range []int{1, bufferSize} {
		w, err := new(Files).CreateTable("ark,scp:a,s")
		must(t, err)
		must(t, w.Write("a", Vector([]float32{1})))
		must(t, w.BeginMatrix("b", 2, columns))
		must(t, w.WriteRows(make([]float32, columns)))
		must(t, w.Close())
		if got := contents("ark:a", nil) + contents("scp:s", nil); got != "a[1];a[1];" {
			t.Errorf("got %s", got)
		}
	}
}

func TestLookup(t *testing.T) {
	inFolder(t, "sorted", "a [ 1 ]\nc [ 2 ]\nd [ 3 ]\n", "mixed", "c [ 2 ]\na [ 1 ]\nc [ 3 ]\n", "list", "a sorted:2\nb absent\n")
	for _, c := range []struct{ table, keys, want string }{
		{"ark:sorted", "d a x d c", "[3][1]-[3][2]"},
		{"ark:cat sorted |", "d a x d c", "[3][1]-[3][2]"},
		{"ark,s,cs:cat sorted |", "b c c d e", "-[2][2][3]-"},
		{"ark,s,cs:sorted", "c a", `[2]cannot read "a" in "ark,s,cs:sorted": the option cs is given, but it is sought after "c"`},
		{"ark,o:cat sorted |", "c a c", `[2][1]cannot read "c" in "ark,o:cat sorted |": the option o is given, but it is sought twice`},
		{"ark,s:mixed", "b d", `-cannot read "a" in "ark,s:mixed": the option s is given, but it follows "c"`},
		{"ark:mixed", "a x", `[1]cannot read "c" in "ark:mixed": the key is there twice`},
		{"scp,p:list", "b a c", "-[1]-"},
		{"scp:list", "b", `cannot read "b" in "scp:list": "absent": no such file or directory`},
	} {
		lookup, err := OpenLookup(&Files{}, c.table, (*Reader).Vector)
		must(t, err)
		var got string
		for key := range strings.FieldsSeq(c.keys) {
			switch value, found, err := lookup.Find(key); {
			case err != nil:
				got += err.Error()
			case found:
				got += fmt.Sprint(value)
			default:
				got += "-"
			}
		}
		if lookup.Close(); got != c.want {
			t.Errorf("%s, %s: got\n%s, want\n%s", c.table, c.keys, got, c.want)
		}
	}
}

func TestAnyByteMayBeDamaged(t *testing.T) {
	for _, name := range []string{"feats.ark", "ivectors.ark"} {
		data, err := os.ReadFile("../testdata/" + name)
		must(t, err)
		for at := range data {
			for _, value := range []byte{0, 0x7f, 0xff} {
				damaged := slices.Clone(data)
				damaged[at] = value
				r := FromBytes(damaged)
				r.Token()
				r.take(1)
				if r.Begin(); len(r.Array().Data) > len(data) {
					t.Errorf("%s with %#x at %d gives more numbers than it has bytes", name, value, at)
				}
			}
		}
	}
}

func FuzzArchive(f *testing.F) {
	compressed, err := os.ReadFile("../testdata/feats.ark")
	must(f, err)
	f.Add(compressed)
	f.Add([]byte("a [ 1 2\n3 4 ]\nb [ ]\n"))
	f.Add([]byte(bare("a \x00BFM \x04", int32(1), "\x04", int32(1), float32(1), "b \x00BDV \x04", int32(1), 0.5)))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole := contents("ark:-", bytes.NewReader(data))
		if piecewise := contents("ark:-", iotest.HalfReader(bytes.NewReader(data))); piecewise != whole {
			t.Errorf("read whole it is %q, and in pieces %q", whole, piecewise)
		}
	})
}

// FuzzScript leaves out the opening of what the lines name, which may be commands.
func FuzzScript(f *testing.F) {
	f.Add("a b.ark:12[0:1,1:2]\r\nc d\n", "0:1,:", "ark,t,scp:a,b")
	f.Fuzz(func(t *testing.T, script, ranges, table string) {
		r := FromBytes([]byte(script))
		for key, name := r.scriptLine(); key != ""; key, name = r.scriptLine() {
			if path, offset := splitOffset(name); !IsKey(key) || offset < 0 && path != name {
				t.Errorf("the entry %q, %q has the path %q", key, name, path)
			}
		}
		if m, err := new(Files).submatrix(Matrix{Rows: 3, Cols: 4, Data: make([]float32, 12)}, ranges); err == nil && (len(m.Data) != m.Rows*m.Cols || m.Rows == 0) {
			t.Errorf("the range %q gives %+v", ranges, m)
		}
		if s, err := parseSpecifier(table, len(table)%2 == 0); err == nil && !s.archive && !s.script {
			t.Errorf("%q is neither an archive nor a script", table)
		}
	})
}

func TestAnArchiveThatAnInputPointsIntoIsNotOverwritten(t *testing.T) {
	inFolder(t, "in.ark", "a [ 1 2 ]\n", "in.scp", "a ./in.ark:2[0:0]\n", "old.ark", "b [ 3 ]\n")
	files := &Files{}
	table, err := OpenTable(files, "scp:in.scp", (*Reader).Array)
	must(t, err)
	defer table.Close()
	if _, err := files.CreateTable("ark:in.ark"); !strings.Contains(fmt.Sprint(err), "also an input") {
		t.Errorf("got %v", err)
	}
	other, err := files.CreateTable("ark:old.ark")
	must(t, err)
	must(t, other.Close())
}

func TestOneKeyOfAScriptFetchesNoOther(t *testing.T) {
	inFolder(t, "in.ark", "a [ 1 ]\nb [ 2 ]\n", "in.scp", "a missing.ark:2\nb in.ark:10\n")
	for _, name := range []string{"ark:in.ark", "scp:in.scp"} {
		table, err := OpenTable(&Files{}, name, (*Reader).Array)
		must(t, err)
		table.Only = "b"
		if key, a, err := table.Next(); show(key, a) != "b[2];" || err != nil {
			t.Errorf("%s gives %s and %v", name, show(key, a), err)
		}
		table.Close()
	}
}
