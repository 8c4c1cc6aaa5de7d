package frames

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

func pair(t *testing.T) (ends [2]*Socket) {
	descriptors, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, descriptor := range descriptors {
		if ends[i], err = Open(os.NewFile(uintptr(descriptor), "end")); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { ends[i].Close() })
	}
	return ends
}

func events(port uint32, stream uint64, size int) *pluginv1.Parcel {
	return &pluginv1.Parcel{Port: port, Stream: stream, Content: &pluginv1.Parcel_Events{Events: make([]byte, size)}}
}

func samples() []Frame {
	plain := []*pluginv1.Parcel{events(0, 1, 3), events(300, 1<<40, 200)}
	credit := &pluginv1.Parcel{Port: 1, Stream: 1, Content: &pluginv1.Parcel_Credit{Credit: 7}}
	return []Frame{
		&pluginv1.HostFrame{Parcels: plain},
		&pluginv1.HostFrame{Parcels: plain, Ping: true},
		&pluginv1.HostFrame{Parcels: plain, Stop: true},
		&pluginv1.HostFrame{Parcels: plain, Reports: &pluginv1.Reports{}},
		&pluginv1.PluginFrame{},
		&pluginv1.PluginFrame{Parcels: plain},
		&pluginv1.PluginFrame{Parcels: append(plain, credit)},
		&pluginv1.PluginFrame{Parcels: plain, Ready: true},
		&pluginv1.PluginFrame{Parcels: plain, Report: &pluginv1.Report{}},
	}
}

func TestFramesArriveWholeAndAnyProtobufLibraryReadsThem(t *testing.T) {
	sent := append(samples(), &pluginv1.HostFrame{Parcels: []*pluginv1.Parcel{events(1, 1, pluginv1.MaxEvent)}})
	for name, receive := range map[string]func(*Socket, Frame) error{
		"ours": (*Socket).Receive,
		"the library": func(s *Socket, frame Frame) error {
			return protodelim.UnmarshalOptions{MaxSize: pluginv1.MaxFrame}.UnmarshalFrom(s.in, frame)
		},
	} {
		ends := pair(t)
		go func() {
			defer ends[0].Close()
			for _, frame := range sent {
				_ = ends[0].Send(frame) // a failure shows as a missing frame
			}
		}()
		for i, want := range sent {
			got := want.ProtoReflect().New().Interface().(Frame)
			if err := receive(ends[1], got); err != nil || !proto.Equal(got, want) {
				t.Fatalf("%s: frame %d differs (%v)", name, i, err)
			}
		}
		if err := receive(ends[1], &pluginv1.HostFrame{}); !errors.Is(err, io.EOF) {
			t.Errorf("%s: after the last frame came %v", name, err)
		}
	}
}

func TestAFaultOfTheSenderIsToldFromItsDeath(t *testing.T) {
	for input, malformed := range map[string]bool{
		string(binary.AppendUvarint(nil, pluginv1.MaxFrame+1)): true,
		strings.Repeat("\xff", binary.MaxVarintLen64+1):        true,
		"\x02\x0a\x05": true,
		"\xff":         false,
		"\x05\x0a":     false,
	} {
		ends := pair(t)
		if _, err := io.WriteString(ends[0], input); err != nil {
			t.Fatal(err)
		}
		ends[0].Close()
		if err := ends[1].Receive(&pluginv1.PluginFrame{}); err == nil || errors.Is(err, ErrMalformed) != malformed {
			t.Errorf("%q gives %v", input, err)
		}
	}
}

// A field that is added to a frame must also be added to plainParcels, or it would be dropped.
func TestPlainParcelsKnowsEveryField(t *testing.T) {
	for message, want := range map[proto.Message]int{&pluginv1.HostFrame{}: 5, &pluginv1.PluginFrame{}: 3, &pluginv1.Parcel{}: 7} {
		if described := message.ProtoReflect().Descriptor(); described.Fields().Len() != want {
			t.Errorf("%s has %d fields, and plainParcels knows %d", described.Name(), described.Fields().Len(), want)
		}
	}
}

func FuzzDecodeAgreesWithTheGeneratedCode(f *testing.F) {
	for _, frame := range samples() {
		encoded, _ := proto.Marshal(frame)
		f.Add(encoded)
		f.Add(appendParcels(nil, pluginParcels, frame.GetParcels()))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		for _, got := range []Frame{&pluginv1.HostFrame{}, &pluginv1.PluginFrame{}} {
			want := proto.Clone(got)
			err, wantErr := decode(encoded, got), proto.Unmarshal(encoded, want)
			if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
				t.Errorf("got %v (%v), want %v (%v)", got, err, want, wantErr)
			}
		}
	})
}
