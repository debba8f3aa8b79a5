package plain

import (
	"reflect"
	"testing"

	"github.com/blazar-lang/blazar/internal/source"
)

type leaf struct {
	small uint8
	flag  bool
}

type table struct {
	leaf
	number        int64
	large         uint64
	name          string
	code, no      []byte
	items         []any
	next, none    *leaf
	site, nowhere *source.Site
}

// sample returns a table whose sites are at an offset in a file, and its format.
func sample(offset int32) (*table, Format) {
	outer := &source.Site{Span: source.Span{Start: offset}, Function: "main"}
	inner := &source.Site{Span: source.Span{Start: offset + 5}, Function: "f", Caller: outer}
	format := Format{Kinds: []any{leaf{}, &leaf{}}, Places: &source.Places{}}
	format.Places.Add(inner)
	format.Places.Add(outer)
	return &table{no: nil, none: nil, nowhere: nil,
		leaf: leaf{200, true}, number: -1 << 63, large: 1<<64 - 1, name: "né", code: []byte{0, 255},
		items: []any{&leaf{small: 1}, leaf{flag: true}}, next: &leaf{small: 3}, site: inner,
	}, format
}

func TestSitesFollowThePlaces(t *testing.T) {
	original, format := sample(10)
	data, err := format.Encode(original)
	if err != nil {
		t.Fatal(err)
	}
	want, format := sample(70)
	var got table
	if err := format.Decode(data, &got); err != nil || !reflect.DeepEqual(&got, want) {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
	for n := range data {
		if format.Decode(data[:n], &table{}) == nil {
			t.Errorf("the first %d bytes are accepted", n)
		}
	}
}

func TestRefusesWhatIsNotPlain(t *testing.T) {
	_, format := sample(0)
	for _, pointer := range []any{&table{items: []any{1}}, &table{site: &source.Site{}}, &map[int]int{}, new(func())} {
		if _, err := format.Encode(pointer); err == nil {
			t.Errorf("%+v is accepted", pointer)
		}
	}
}

func FuzzDecode(f *testing.F) {
	original, format := sample(0)
	data, _ := format.Encode(original)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second table
		if format.Decode(data, &first) != nil {
			return
		}
		data, err := format.Encode(&first)
		if err != nil || format.Decode(data, &second) != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v comes back as %+v, %v", first, second, err)
		}
	})
}
