package jsonapi

import (
	"encoding/json"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func encode(v value.Value) (text []byte, err error) {
	err = value.Catch(func() { text = appendValue(nil, v) })
	return text, err
}

func appendValue(text []byte, v value.Value) []byte {
	switch v.Kind() {
	case value.KindBool:
		return strconv.AppendBool(text, v.Bool())
	case value.KindInt:
		return strconv.AppendInt(text, v.Int(), 10)
	case value.KindString:
		return appendString(text, v.Text())
	case value.KindModel:
		return appendString(text, v.ModelName())
	case value.KindSet:
		return appendArray(text, value.Elements(v))
	}
	keys, results := value.Elements(value.Domain(v)), value.Results(v)
	if value.IsSequence(v) || len(keys) == 0 {
		return appendArray(text, results)
	}
	if slices.ContainsFunc(keys, func(key value.Value) bool { return key.Kind() != value.KindString }) {
		pairs := make([]value.Value, len(keys))
		for i, key := range keys {
			pairs[i] = value.Tuple(key, results[i])
		}
		return appendArray(text, pairs)
	}
	before := byte('{')
	for i, key := range keys {
		text = append(appendString(append(text, before), key.Text()), ':')
		text, before = appendValue(text, results[i]), ','
	}
	return append(text, '}')
}

func appendArray(text []byte, items []value.Value) []byte {
	text = append(text, '[')
	for i, item := range items {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendValue(text, item)
	}
	return append(text, ']')
}

func appendString(text []byte, s string) []byte {
	if !utf8.ValidString(s) { // json.Marshal would change it
		value.Fail("%s is not UTF-8", value.String(s).Brief())
	}
	quoted, _ := json.Marshal(s) // a string cannot fail
	return append(text, quoted...)
}
