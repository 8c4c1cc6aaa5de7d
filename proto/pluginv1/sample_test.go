package pluginv1

import (
	"bufio"
	"os"
	"testing"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
)

// sample is what testdata/version1.frames holds, each message after its length. That file is never written again:
// plugins that speak it are in use.
func sample(t *testing.T) []proto.Message {
	events, err := proto.Marshal(&Events{Events: []*Event{{Name: "Accept", Arguments: []*Argument{
		{Kind: &Argument_Integer{-7}}, {Kind: &Argument_Opaque{[]byte("put")}}, {Kind: &Argument_Value{[]byte{1}}},
		{Kind: &Argument_Blob{&Blob{Sha256: []byte("hash"), Size: 9}}},
	}}}})
	if err != nil {
		t.Fatal(err)
	}
	report, settings := &Report{Fields: map[string]string{"role": "leader"}}, map[string]string{"heartbeat": "100ms"}
	return []proto.Message{
		&Description{
			Name: "order", SourceHash: "ab12", Settings: settings, TestedOnly: true, PerfectDetectors: []string{"deaths"},
			DefaultNodes: 4, Replaceable: true, ObeysTls: true,
			Ports:     []*Port{{Name: "consumer", Contract: "TotalOrder", Version: 1, Provides: true, Files: map[string]string{"A.tla": "text"}}},
			Listeners: []*Listener{{Name: "store", Clients: true, Try: "curl {address}", Datagrams: true}},
		},
		&CheckRequest{Nodes: 3, Settings: settings},
		&HostFrame{Start: &Start{
			Node: 2, Cluster: 7, Dir: "/data", Settings: settings, Streams: []uint64{1}, Descriptors: map[string]uint32{"store": 3},
			Nodes: []*Addresses{{Listeners: map[string]string{"http": "127.0.0.1:1"}}}, RecordDir: "/record", Generation: 1_800_000_000,
			Tls: &TLS{Clients: &KeyFiles{Cert: "/c", Key: "/k"}, Peers: &KeyFiles{Cert: "/pc", Key: "/pk", Ca: "/ca"}, NodeHosts: []string{"127.0.0.1"}},
		}},
		&PluginFrame{Ready: true, Report: report, Parcels: []*Parcel{
			{Port: 1, Stream: 2, Content: &Parcel_Events{events}},
			{Content: &Parcel_ChunkRequest{&ChunkRequest{Id: 5, Blob: &Blob{Size: 9}, Offset: 4, Taken: true}}},
		}},
		&HostFrame{Ping: true, Stop: true, Reports: &Reports{Modules: map[string]*Report{"order": report}}, Parcels: []*Parcel{
			{Content: &Parcel_Credit{32}},
			{Content: &Parcel_Chunk{&Chunk{Id: 5, Data: []byte("data"), Crc32C: 6, Error: "none", Path: "/blob"}}},
			{Stream: 3, Content: &Parcel_Close{&Close{}}},
		}},
		&Deaths{Detector: "deaths", Tally: []int64{1, 2, 3}},
		&SaveRequest{Dir: "/data"},
		&Saved{Index: 8, Data: []byte("data")},
		&LoadRequest{Dir: "/data", Data: []byte("data")},
	}
}

func TestFramesOfVersion1Decode(t *testing.T) {
	file, err := os.Open("testdata/version1.frames")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	frames := bufio.NewReader(file)
	for _, want := range sample(t) {
		got := want.ProtoReflect().New().Interface()
		if err := protodelim.UnmarshalFrom(frames, got); err != nil || !proto.Equal(got, want) {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
	}
}
