package builtin

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/npyfile"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func archiveRows() []row {
	return []row{
		{"save(path: string, x, ...more)", save, "Stores one number, array or string as NumPy's .npy, or under any other extension several values as .npz. The fields of an object become named arrays. Cells and objects may be nested."},
		{"load(path: string, name?: string)", load, "What a .npy or .npz file holds, or one array of it: a value, a cell vector of several that have no names, or an object with a field for each name. Integers keep their type, and floats become scalar."},
	}
}

// In an archive, a cell or an object is a folder. NumPy names arrays without a name arr_0, arr_1 and so on, and so
// are the items of a cell. A cell that is empty or no vector adds its shape, and a mark stands in a folder that
// would be empty.
const (
	itemPrefix  = "arr_"
	cellShape   = "__shape__"
	emptyObject = "__object__"
	nullMark    = "__null__"
	maxNesting  = 100
)

func save(c call) (value.Value, error) {
	path, root := outputPath(c.text(0)), c.args[1]
	isArchive := !strings.EqualFold(filepath.Ext(path), ".npy")
	if !isArchive && (c.has(2) || !isNumeric(root) && root.Kind() != value.StringKind) {
		return c.fail(`"%s" can hold one number, array or string; use the extension .npz`, path)
	}
	if isArchive && (c.has(2) || root.Object() == nil) {
		root = value.CellOf(slices.Clone(c.args[1:])...)
	}
	entries, err := flatten(nil, "", root, 0)
	if err == nil {
		err = datafile.Write(c.Context(), path, func(out *datafile.Output) error {
			if isArchive {
				return npyfile.EncodeArchive(out, entries)
			}
			return npyfile.Encode(out, entries[0])
		})
	}
	return none, datafile.Error("save", path, err)
}

// flatten appends the arrays that a value is stored as.
func flatten(entries []npyfile.Entry, name string, v value.Value, depth int) (_ []npyfile.Entry, err error) {
	const maxArrays = 1 << 20
	switch shape := v.Shape(); {
	case depth > maxNesting:
		return nil, errors.New("the value is nested too deeply, or contains itself")
	case len(entries) >= maxArrays:
		return nil, fmt.Errorf("an archive holds at most %d arrays", maxArrays)
	case v.IsNumber():
		return append(entries, npyfile.Entry{Name: name, Numbers: arrayOf(v)}), nil
	case isNumeric(v):
		return append(entries, npyfile.Entry{Name: name, Shape: shape[len(shape)-value.Rank(shape):], Numbers: v.Array()}), nil
	case v.Kind() == value.StringKind:
		return append(entries, npyfile.Entry{Name: name, Texts: []string{v.Text()}}), nil
	case depth > 0 && v.Cell() != nil && v.Len() > 0 && !slices.ContainsFunc(v.Cell().Items, isNoString):
		entry := npyfile.Entry{Name: name, Shape: shape[len(shape)-value.Rank(shape):]}
		for _, item := range v.Cell().Items {
			entry.Texts = append(entry.Texts, item.Text())
		}
		return append(entries, entry), nil
	}
	folder, err := folderOf(v)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i := 0; i < len(folder.Names) && err == nil; i++ {
		entries, err = flatten(entries, strings.TrimPrefix(name+"/"+folder.Names[i], "/"), folder.Values[i], depth+1)
	}
	return entries, err
}

func isNoString(v value.Value) bool { return v.Kind() != value.StringKind }

func folderOf(v value.Value) (*value.Object, error) {
	folder, cell := &value.Object{}, v.Cell()
	switch object := v.Object(); {
	case object != nil && len(object.Names) > 0:
		return object, nil
	case object != nil:
		folder.Set(emptyObject, value.Int(0))
		return folder, nil
	case v.Kind() == value.NullKind:
		folder.Set(nullMark, value.Int(0))
		return folder, nil
	case cell == nil:
		return nil, fmt.Errorf("%s cannot be stored", value.Describe(v))
	}
	for i, item := range cell.Items {
		folder.Names, folder.Values = append(folder.Names, itemPrefix+strconv.Itoa(i)), append(folder.Values, item)
	}
	if len(cell.Items) > 0 && value.Rank(cell.Shape) == 1 {
		return folder, nil
	}
	shape, err := value.IntVector(cell.Shape...)
	folder.Set(cellShape, shape)
	return folder, err
}

func load(c call) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	v, err := datafile.Read(path, func(in *io.SectionReader) (value.Value, error) {
		var names []string
		entries, isArchive, err := npyfile.Decode(in, func(name string) bool {
			names = append(names, name)
			return !c.has(1) || strings.HasPrefix(name+"/", c.text(1)+"/")
		})
		for _, entry := range entries {
			if entry.Numbers != nil {
				c.depth().noteRaw(entry.Numbers)
			}
		}
		switch {
		case err != nil:
			return none, err
		case c.has(1) && !isArchive:
			return none, errors.New("it holds one array, which has no name")
		case c.has(1) && len(entries) == 0:
			return none, fmt.Errorf("it has no array %q, but has %.200s", c.text(1), strings.Join(names, ", "))
		case c.has(1):
			return c.assemble(entries, len(c.text(1))+1, 0)
		case !isArchive:
			return c.valueOfEntry(entries[0])
		}
		v, err := c.assemble(entries, 0, 0)
		if v.Cell() != nil && v.Len() == 1 {
			v = v.Item(0)
		}
		return v, err
	})
	return v, datafile.Error("load", path, err)
}

// assemble is the inverse of flatten, for entries whose names share their first bytes.
func (c call) assemble(entries []npyfile.Entry, shared, depth int) (value.Value, error) {
	if depth > maxNesting {
		return none, errors.New("its folders are nested too deeply")
	}
	folder, members := &value.Object{}, map[string][]npyfile.Entry{}
	for _, entry := range entries {
		if len(entry.Name) < shared && len(entries) == 1 {
			return c.valueOfEntry(entry)
		} else if len(entry.Name) < shared {
			return none, fmt.Errorf("the name %q is used twice", entry.Name)
		}
		name, _, _ := strings.Cut(entry.Name[shared:], "/")
		if members[name] = append(members[name], entry); len(members[name]) == 1 && name != emptyObject {
			folder.Names = append(folder.Names, name)
		}
	}
	for _, name := range folder.Names {
		member, err := c.assemble(members[name], shared+len(name)+1, depth+1)
		if err != nil {
			return none, err
		}
		folder.Values = append(folder.Values, member)
	}
	return valueOfFolder(folder)
}

func valueOfFolder(folder *value.Object) (_ value.Value, err error) {
	if _, isNull := folder.Get(nullMark); isNull {
		return value.Null, nil
	}
	count := len(folder.Names)
	extents := []int{count}
	if shape, found := folder.Get(cellShape); found {
		if extents, err = value.Extents([]value.Value{shape}); err != nil {
			return none, err
		}
		count--
	}
	if length, err := array.Count(array.Uint8, extents); err != nil || length != count {
		return none, fmt.Errorf("a cell array of size %s has %d items", array.FormatShape(extents), count)
	}
	cell, err := value.NewCell(value.Any, extents...)
	if err != nil || len(folder.Names) == 0 {
		return value.OfObject(folder), err
	}
	for i, name := range folder.Names {
		number, _ := strconv.Atoi(strings.TrimPrefix(name, itemPrefix))
		if name == itemPrefix+strconv.Itoa(number) && number >= 0 && number < count {
			cell.Items[number] = folder.Values[i]
		} else if name != cellShape {
			return value.OfObject(folder), nil
		}
	}
	return value.OfCell(cell), nil
}

func (c call) valueOfEntry(entry npyfile.Entry) (value.Value, error) {
	shape := value.Normalize(entry.Shape)
	switch {
	case len(shape) > syntax.MaxRank:
		return none, fmt.Errorf("an array has %d dimensions, but the limit is %d", len(shape), syntax.MaxRank)
	case entry.Numbers == nil && len(entry.Shape) == 0:
		return value.String(entry.Texts[0]), nil
	case entry.Numbers == nil:
		cell, err := value.NewCell(value.Any, shape...)
		if err != nil {
			return none, err
		}
		for i, text := range entry.Texts {
			cell.Items[i] = value.String(text)
		}
		return value.OfCell(cell), nil
	}
	numbers, err := datafile.Convert(entry.Numbers, c.ownPrecision(entry.Numbers.Elem()))
	switch {
	case err != nil:
		return none, err
	case len(entry.Shape) == 0:
		return value.At(numbers, 0), nil
	default:
		return value.OfArray(array.Over(numbers.Storage(), numbers.Elem(), shape...)), nil
	}
}
