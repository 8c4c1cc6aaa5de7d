package manifest

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// constantTable is a constant that is written as a table. The wiring package reads its values.
type constantTable struct {
	TLA        string `toml:"tla"`
	ModelValue bool   `toml:"model-value"`
}

// checkKeys holds each key against those of its own table, in their exact spelling, which the decoder does not.
func (m *Manifest) checkKeys() error {
	var mistakes source.Errors
	for path, pos := range m.keys.key {
		keys := strings.Split(path, pathSeparator)
		key, known := keys[len(keys)-1], keysOfTable(keys[:len(keys)-1])
		if known == nil || slices.Contains(known, key) {
			continue
		}
		place := "at the top"
		if len(keys) > 1 {
			place = "of " + strings.Join(keys[:len(keys)-1], ".")
		}
		mistakes.Add(pos, "unknown key %s%s (the keys %s are %s)", key, source.Suggest(key, known), place, strings.Join(known, ", "))
	}
	return mistakes.Err()
}

// keysOfTable returns nil if the user chooses the keys, or the path leads to no table.
func keysOfTable(path []string) []string {
	table := reflect.TypeFor[Manifest]()
	for _, key := range path {
		if table.Kind() == reflect.Map {
			table = table.Elem()
		} else if table = fieldsOf(table)[key]; table == nil {
			return nil
		}
		switch table.Kind() {
		case reflect.Pointer:
			table = table.Elem()
		case reflect.Interface:
			table = reflect.TypeFor[constantTable]()
		}
	}
	return slices.Sorted(maps.Keys(fieldsOf(table)))
}

func fieldsOf(table reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if table.Kind() == reflect.Struct {
		for field := range table.Fields() {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				fields[key] = field.Type
			}
		}
	}
	return fields
}
