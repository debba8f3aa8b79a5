package view

import (
	"reflect"
	"strings"
)

// columns holds a list of structs as one list for each field, under the field's name with a small first letter.
// As JSON that is a fraction of the size of a list of objects, and that much faster to parse.
type columns map[string]any

// texts is a column of strings, in which each is spelled once.
type texts struct {
	Values  []string `json:"values"`
	Indices []int    `json:"indices"`
}

// byColumn takes structs whose fields are numbers, booleans, strings, or embedded structs of those.
func byColumn[T any](items []T) columns {
	all, list := columns{}, reflect.ValueOf(items)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.Anonymous {
			continue
		}
		column := reflect.MakeSlice(reflect.SliceOf(field.Type), len(items), len(items))
		for i := range items {
			column.Index(i).Set(list.Index(i).FieldByIndex(field.Index))
		}
		name := strings.ToLower(field.Name[:1]) + field.Name[1:]
		all[name] = column.Interface()
		if values, isText := all[name].([]string); isText {
			all[name] = spellOnce(values)
		}
	}
	return all
}

func spellOnce(values []string) texts {
	column, seen := texts{Values: []string{}, Indices: make([]int, len(values))}, map[string]int{}
	for i, value := range values {
		index, known := seen[value]
		if !known {
			index = len(seen)
			seen[value], column.Values = index, append(column.Values, value)
		}
		column.Indices[i] = index
	}
	return column
}
