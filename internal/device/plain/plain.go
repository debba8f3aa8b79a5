// Package plain turns the tables of an executable into bytes and back, for the same build of this program.
//
// It goes by reflection and takes unexported fields too, so a field that is added to a table is saved without
// more ado. It knows truth values, integers, strings, slices, structs, pointers that form a tree, interfaces
// that hold one of the listed kinds, and sites. An empty slice comes back as nil. Unlike encoding/gob it
// describes no types, whose decoding would take longer than all the rest of loading a kernel.
package plain

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/blazar-lang/blazar/internal/source"
)

// Format is what both directions must agree on.
type Format struct {
	// Kinds has a sample of each type that an interface may hold.
	Kinds []any
	// Places stand for the sites.
	Places *source.Places
}

// Encode returns the bytes of what a pointer points to.
func (f Format) Encode(pointer any) ([]byte, error) {
	e := encoder{Format: f}
	e.value(reflect.ValueOf(pointer).Elem())
	return e.data, e.err
}

// Decode fills the zero value that a pointer points to.
func (f Format) Decode(data []byte, pointer any) error {
	d := decoder{Format: f, data: data}
	if d.value(reflect.ValueOf(pointer).Elem()); d.broken || len(d.data) > 0 {
		return errors.New("the data does not fit the type")
	}
	return nil
}

var (
	siteType  = reflect.TypeFor[*source.Site]()
	bytesType = reflect.TypeFor[[]byte]()
)

// exposed returns an addressable value without the restrictions on unexported fields.
func exposed(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

type encoder struct {
	Format
	data []byte
	err  error
}

func (e *encoder) int(n int64) { e.data = binary.AppendVarint(e.data, n) }

func (e *encoder) truth(truth bool) bool {
	if truth {
		e.int(1)
	} else {
		e.int(0)
	}
	return truth
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		e.int(v.Int())
	case v.CanUint():
		e.int(int64(v.Uint()))
	case kind == reflect.Bool:
		e.truth(v.Bool())
	case kind == reflect.String:
		e.int(int64(v.Len()))
		e.data = append(e.data, v.String()...)
	case v.Type() == bytesType:
		e.int(int64(v.Len()))
		e.data = append(e.data, v.Bytes()...)
	case kind == reflect.Slice:
		e.int(int64(v.Len()))
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			e.value(v.Field(i))
		}
	case v.Type() == siteType:
		path, ok := e.Places.Path((*source.Site)(v.UnsafePointer()))
		if e.value(reflect.ValueOf(path)); !ok {
			e.err = errors.New("a site is not among the places")
		}
	case kind == reflect.Pointer:
		if e.truth(!v.IsNil()) {
			e.value(v.Elem())
		}
	case kind == reflect.Interface && !v.IsNil():
		held := v.Elem()
		number := slices.IndexFunc(e.Kinds, func(sample any) bool { return reflect.TypeOf(sample) == held.Type() })
		if e.int(int64(number)); number < 0 {
			e.err = fmt.Errorf("%s is not among the kinds", held.Type())
			return
		}
		e.value(held)
	default:
		e.err = fmt.Errorf("%s is not plain data", v.Type())
	}
}

type decoder struct {
	Format
	data   []byte
	broken bool
}

func (d *decoder) int() int64 {
	n, size := binary.Varint(d.data)
	if size <= 0 {
		d.broken = true
		return 0
	}
	d.data = d.data[size:]
	return n
}

// below reads a number from 0 up to a limit.
func (d *decoder) below(limit int) int {
	n := d.int()
	if n < 0 || n >= int64(limit) {
		d.broken = true
		return 0
	}
	return int(n)
}

// length reads the length of a list, each of whose items takes at least a byte.
func (d *decoder) length() int {
	n := d.below(len(d.data))
	if n > len(d.data) {
		d.broken = true
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte {
	n := d.length()
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case d.broken:
	case v.CanInt():
		v.SetInt(d.int())
	case v.CanUint():
		v.SetUint(uint64(d.int()))
	case kind == reflect.Bool:
		v.SetBool(d.below(2) == 1)
	case kind == reflect.String:
		v.SetString(string(d.bytes()))
	case v.Type() == bytesType:
		v.SetBytes(append([]byte(nil), d.bytes()...))
	case kind == reflect.Slice:
		n := d.length()
		v.Grow(n)
		v.SetLen(n)
		for i := range n {
			d.value(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.value(exposed(v.Field(i)))
		}
	case v.Type() == siteType:
		var path []int
		d.value(reflect.ValueOf(&path).Elem())
		site, ok := d.Places.Site(path)
		v.Set(reflect.ValueOf(site))
		d.broken = d.broken || !ok
	case kind == reflect.Pointer:
		if d.below(2) == 1 {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case kind == reflect.Interface && len(d.Kinds) > 0:
		held := reflect.New(reflect.TypeOf(d.Kinds[d.below(len(d.Kinds))])).Elem()
		d.value(held)
		v.Set(held)
	default:
		d.broken = true
	}
}
