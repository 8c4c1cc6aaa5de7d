package jsonapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const maxDepth = 100

// decoder goes by tokens, since json.Unmarshal would round a large number, and keep the last of two equal keys.
type decoder struct {
	*json.Decoder
	text []byte
}

func decode(text []byte) (value.Value, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !utf8.Valid(text) {
		return value.Value{}, errors.New("the request is not UTF-8")
	}
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return value.Value{}, fmt.Errorf("the request is not JSON: %w", err)
	}
	d := decoder{json.NewDecoder(bytes.NewReader(text)), text}
	d.UseNumber()
	return d.value(0)
}

func (d decoder) value(depth int) (value.Value, error) {
	start := d.InputOffset()
	token, err := d.Token()
	if err != nil {
		return value.Value{}, err
	}
	switch token := token.(type) {
	case bool:
		return value.Bool(token), nil
	case string:
		if written := d.text[start:d.InputOffset()]; replacesSurrogate(string(written), token) {
			return value.Value{}, errors.New("a string has half of a surrogate pair")
		}
		return value.String(token), nil
	case json.Number:
		n, err := strconv.ParseInt(token.String(), 10, 64)
		if err != nil {
			return value.Value{}, fmt.Errorf("%.40s is not an integer of 64 bits, with no fraction or exponent", token)
		}
		return value.Int(n), nil
	case json.Delim:
		if depth == maxDepth {
			return value.Value{}, fmt.Errorf("the request is nested more than %d deep", maxDepth)
		}
		if token == '[' {
			return d.array(depth + 1)
		}
		return d.object(depth + 1)
	}
	return value.Value{}, errors.New("null is not a value in TLA+")
}

// replacesSurrogate reports whether encoding/json put U+FFFD in text for something else.
func replacesSurrogate(written, text string) bool {
	escapes := strings.ToLower(strings.ReplaceAll(written, `\\`, " "))
	return strings.Count(text, "\uFFFD") > strings.Count(written, "\uFFFD")+strings.Count(escapes, `\ufffd`)
}

func (d decoder) array(depth int) (value.Value, error) {
	var items []value.Value
	for d.More() {
		item, err := d.value(depth)
		if err != nil {
			return value.Value{}, err
		}
		items = append(items, item)
	}
	_, err := d.Token()
	return value.Tuple(items...), err
}

func (d decoder) object(depth int) (value.Value, error) {
	fields := map[string]value.Value{}
	for d.More() {
		key, err := d.value(depth)
		if err != nil {
			return value.Value{}, err
		}
		if _, twice := fields[key.Text()]; twice {
			return value.Value{}, fmt.Errorf("an object has the key %s twice", key.Brief())
		}
		if fields[key.Text()], err = d.value(depth); err != nil {
			return value.Value{}, err
		}
	}
	var keys, results []value.Value
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		keys, results = append(keys, value.String(key)), append(results, fields[key])
	}
	_, err := d.Token()
	return value.Function(value.SortedSet(keys), results), err
}
