package ir

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/blazar-lang/blazar/internal/source"
)

// Digest is a cryptographic hash of a module.
type Digest [sha256.Size]byte

// Digest covers all that a well-formed module says, except where its sites are in the source. Those are the
// places, whose numbers correspond between two modules with the same digest.
func (m *Module) Digest() (Digest, *source.Places) {
	d := digester{funcs: map[*Func]int64{}, sites: map[*source.Site]int64{}, places: &source.Places{}}
	values := 0
	for i, f := range m.Funcs {
		d.funcs[f], values = int64(i), values+f.NumValues()
	}
	const typicalValueBytes = 24
	d.bytes = make([]byte, 0, typicalValueBytes*values)
	d.ints(int64(len(m.Funcs)), int64(BoolBits(m.ExactFailures)), int64(BoolBits(m.SealedServices)), int64(BoolBits(m.ParamsSurvive)))
	for _, f := range m.Funcs {
		d.function(f)
	}
	return sha256.Sum256(d.bytes), d.places
}

// digester spells out a module so that no two are spelt alike: each list starts with its length.
type digester struct {
	bytes  []byte
	funcs  map[*Func]int64
	sites  map[*source.Site]int64
	places *source.Places
	// numbers, by ID, count the function's values from 1 without the gaps that dead code has left.
	numbers []int64
	count   int64
}

func (d *digester) ints(numbers ...int64) {
	for _, n := range numbers {
		d.bytes = binary.AppendVarint(d.bytes, n)
	}
}

func (d *digester) text(s string) {
	d.ints(int64(len(s)))
	d.bytes = append(d.bytes, s...)
}

func (d *digester) typ(t Type) { d.bytes = append(d.bytes, byte(t.Kind), t.Lanes, byte(t.Elem)) }

func (d *digester) function(f *Func) {
	d.numbers, d.count = make([]int64, f.NumValues()), 0
	d.text(f.Name)
	d.site(f.Site)
	d.ints(int64(BoolBits(f.DisjointParams)), int64(BoolBits(f.Shared)), int64(BoolBits(f.Isolated)), int64(len(f.Results)))
	for _, t := range f.Results {
		d.typ(t)
	}
	d.block(f.Body)
}

func (d *digester) block(b *Block) {
	d.values(b.Params)
	d.values(b.Values)
	d.value(b.End)
}

func (d *digester) values(list []*Value) {
	d.ints(int64(len(list)))
	for _, v := range list {
		d.value(v)
	}
}

func (d *digester) value(v *Value) {
	d.count++
	d.numbers[v.ID] = d.count
	d.typ(v.Type)
	d.ints(int64(v.Op), v.Int, v.Range.Min, v.Range.Max, int64(len(v.Args)), int64(len(v.Blocks)))
	for _, arg := range v.Args {
		d.ints(d.numbers[arg.ID])
	}
	if v.Op == OpBreak {
		d.ints(d.numbers[v.Owner.ID])
	}
	d.aux(v.Aux)
	d.site(v.Site)
	for _, b := range v.Blocks {
		d.block(b)
	}
	d.values(v.Results)
}

func (d *digester) aux(aux any) {
	switch aux := aux.(type) {
	case nil:
		d.ints(0)
	case *Func:
		d.ints(1, d.funcs[aux])
	case []string:
		d.ints(2, int64(len(aux)))
		for _, piece := range aux {
			d.text(piece)
		}
	default:
		d.ints(3)
		d.text(fmt.Sprintf("%#v", aux))
	}
}

// site writes the number of a site, and at its first use the places of its chain.
func (d *digester) site(site *source.Site) {
	number, known := d.sites[site]
	if d.ints(number); known {
		return
	}
	d.sites[site] = int64(len(d.sites) + 1)
	if site == nil {
		d.ints(-1)
		return
	}
	d.ints(int64(d.places.Add(site)))
	d.site(site.Caller)
}
