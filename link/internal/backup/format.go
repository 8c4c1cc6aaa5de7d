// Package backup is the file that `snapshot save` writes.
//
// The file holds each module's data as its plugin gave it, and nothing here looks inside. One hash at the
// end covers every byte before it, so nothing that was read may be relied on until Read has returned.
package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/pieces"
)

// docs/backup.md describes the format.
const (
	magic    = "mpback"
	version  = 1
	maxFrame = 256 << 10
)

// Header says what a backup holds.
type Header struct {
	Composition string    `json:"composition"`
	Cluster     uint64    `json:"cluster,string"`
	Saved       time.Time `json:"saved"`
	Modules     []Module  `json:"modules"`
}

// Module says where one module's data came from.
type Module struct {
	Name  string `json:"name"`
	Node  int    `json:"node"`
	Index int64  `json:"index"`
}

// Summary is a backup that has been read whole.
type Summary struct {
	Header
	Hash [sha256.Size]byte
}

// Write takes the data of each of the header's modules.
func Write(to io.Writer, header Header, data []io.Reader) error {
	hash := sha256.New()
	w := bufio.NewWriter(io.MultiWriter(to, hash)) // which repeats its first error
	frame := func(contents []byte) error {
		_, _ = w.Write(binary.BigEndian.AppendUint32(nil, uint32(len(contents))))
		_, err := w.Write(contents)
		return err
	}
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	_, _ = w.Write(binary.BigEndian.AppendUint16([]byte(magic), version))
	_ = frame(text)
	for _, module := range data {
		if err := pieces.Each(module, maxFrame, frame); err != nil {
			return err
		}
		_ = frame(nil)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	_, err = to.Write(hash.Sum(nil))
	return err
}

// Read shows each module's data to visit, if that is not nil, and fails unless from holds one whole backup.
func Read(from io.Reader, visit func(Module, io.Reader) error) (summary Summary, err error) {
	hash := sha256.New()
	r := io.TeeReader(from, hash)
	if err := readVersion(r); err != nil {
		return summary, err
	}
	text, err := readFrame(r)
	if err != nil && !errors.Is(err, io.EOF) {
		return summary, err
	}
	if json.Unmarshal(text, &summary.Header) != nil || len(summary.Modules) == 0 {
		return summary, errors.New("it is damaged: its header cannot be read")
	}
	for _, module := range summary.Modules {
		data := pieces.Join(func() ([]byte, error) { return readFrame(r) })
		if visit != nil {
			if err := visit(module, data); err != nil {
				return summary, err
			}
		}
		if _, err := io.Copy(io.Discard, data); err != nil {
			return summary, err
		}
	}
	if err := readFull(from, summary.Hash[:]); err != nil {
		return summary, err
	}
	if !bytes.Equal(summary.Hash[:], hash.Sum(nil)) {
		return summary, errors.New("it is damaged: its checksum does not match")
	}
	if more, err := io.ReadAll(io.LimitReader(from, 1)); err != nil || len(more) > 0 {
		return summary, cmp.Or(err, errors.New("it is damaged: it goes on past its end"))
	}
	return summary, nil
}

func readVersion(r io.Reader) error {
	if begins, err := readMagic(r); err != nil || !begins {
		return cmp.Or(err, errors.New("it is not a backup that `mpcal-link snapshot save` wrote"))
	}
	var number [2]byte
	if err := readFull(r, number[:]); err != nil {
		return err
	}
	if found := binary.BigEndian.Uint16(number[:]); found != version {
		return fmt.Errorf("it has format %d, and this mpcal-link reads format %d; it is damaged, or needs a newer one", found, version)
	}
	return nil
}

// readMagic reports whether r begins as a backup does, for as far as it goes.
func readMagic(r io.Reader) (bool, error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(len(magic))))
	return bytes.HasPrefix([]byte(magic), start), err
}

// readFrame fails with io.EOF for an empty one.
func readFrame(r io.Reader) ([]byte, error) {
	var number [4]byte
	if err := readFull(r, number[:]); err != nil {
		return nil, err
	}
	switch length := binary.BigEndian.Uint32(number[:]); {
	case length == 0:
		return nil, io.EOF
	case length > maxFrame:
		return nil, errors.New("it is damaged: a frame has an impossible length")
	default:
		contents := make([]byte, length)
		return contents, readFull(r, contents)
	}
}

func readFull(r io.Reader, into []byte) error {
	_, err := io.ReadFull(r, into)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short, or damaged: it ends before its checksum does")
	}
	return err
}
