package store

import (
	"bufio"
	"bytes"
	"testing"
)

func FuzzDumpRecord(f *testing.F) {
	f.Add(appendField(appendField([]byte{partTag}, "data"), "map"))
	f.Add([]byte{entryTag, 0, 0xff, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, encoded []byte) {
		tag, key, contents, err := readRecord(bufio.NewReader(bytes.NewReader(encoded)))
		if err != nil {
			return
		}
		// A length may be written with more bytes than it needs.
		if again := appendField(appendField([]byte{tag}, key), contents); len(again) > len(encoded) || !bytes.Contains(encoded, contents) {
			t.Errorf("%x gave %q and %q", encoded, key, contents)
		}
	})
}
