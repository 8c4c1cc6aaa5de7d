package plug

import (
	"math"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

func randomEvents(random *rand.Rand) []Event {
	events := make([]Event, random.IntN(5))
	for i := range events {
		events[i].Name = []string{"Propose", "Accept", "Größe"}[random.IntN(3)]
		for range random.IntN(5) {
			arg := Arg{Kind: Kind(random.IntN(4))}
			switch arg.Kind {
			case KindInt:
				arg.Int = []int64{0, -1, math.MinInt64, math.MaxInt64, random.Int64()}[random.IntN(5)]
			case KindBlob:
				arg.Blob = Blob{SHA256: [32]byte{byte(random.Int())}, Size: random.Int64N(3) << 40}
			default:
				for range random.IntN(3) * random.IntN(130) {
					arg.Bytes = append(arg.Bytes, byte(random.Int()))
				}
			}
			events[i].Args = append(events[i].Args, arg)
		}
	}
	return events
}

// generated builds the same events from the generated types.
func generated(events []Event) *pluginv1.Events {
	batch := &pluginv1.Events{}
	for _, event := range events {
		message := &pluginv1.Event{Name: event.Name}
		for _, arg := range event.Args {
			message.Arguments = append(message.Arguments, map[Kind]*pluginv1.Argument{
				KindInt:    {Kind: &pluginv1.Argument_Integer{Integer: arg.Int}},
				KindOpaque: {Kind: &pluginv1.Argument_Opaque{Opaque: arg.Bytes}},
				KindValue:  {Kind: &pluginv1.Argument_Value{Value: arg.Bytes}},
				KindBlob:   {Kind: &pluginv1.Argument_Blob{Blob: arg.Blob.encode()}},
			}[arg.Kind])
		}
		batch.Events = append(batch.Events, message)
	}
	return batch
}

func decode(encoded []byte) ([]Event, error) {
	return new(decoder).decode(nil, &pluginv1.Parcel{Content: &pluginv1.Parcel_Events{Events: encoded}})
}

func TestCodecAgreesWithGeneratedCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		events := randomEvents(random)
		var got pluginv1.Events
		if err := proto.Unmarshal(encodeEvents(nil, events), &got); err != nil || !proto.Equal(&got, generated(events)) {
			t.Fatalf("%v was encoded as %v (%v)", events, &got, err)
		}

		// A later release may add fields at any level.
		later := generated(events)
		added := protowire.AppendFixed32(protowire.AppendTag(nil, 20, protowire.Fixed32Type), 7)
		later.ProtoReflect().SetUnknown(added)
		for _, event := range later.Events {
			event.ProtoReflect().SetUnknown(added)
			for _, arg := range event.Arguments {
				arg.ProtoReflect().SetUnknown(added)
			}
		}
		encoded, err := proto.Marshal(later)
		if err != nil {
			t.Fatal(err)
		}
		if decoded, err := decode(encoded); err != nil || !proto.Equal(generated(decoded), generated(events)) {
			t.Fatalf("%v was decoded as %v (%v)", events, decoded, err)
		}
	}
}

func TestDecoderRefusesWhatNoPartnerMaySend(t *testing.T) {
	for name, event := range map[string]*pluginv1.Event{
		"Close":                  {Name: Close},
		"an argument of no kind": {Name: "A", Arguments: []*pluginv1.Argument{{}}},
		"a short hash":           {Name: "A", Arguments: []*pluginv1.Argument{{Kind: &pluginv1.Argument_Blob{Blob: &pluginv1.Blob{Sha256: []byte{1}}}}}},
	} {
		encoded, err := proto.Marshal(&pluginv1.Events{Events: []*pluginv1.Event{event}})
		if err != nil {
			t.Fatal(err)
		}
		if events, err := decode(encoded); err == nil {
			t.Errorf("%s was decoded as %v", name, events)
		}
	}
	whole := encodeEvents(nil, []Event{{Name: "Accept", Args: []Arg{{Int: 300}, {Kind: KindOpaque, Bytes: []byte("command")}}}})
	for cut := 1; cut < len(whole); cut++ {
		if events, err := decode(whole[:cut]); err == nil {
			t.Errorf("the first %d bytes were decoded as %v", cut, events)
		}
	}
}

// FuzzDecoder checks that whatever decodes survives another round.
func FuzzDecoder(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		f.Add(encodeEvents(nil, randomEvents(random)))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		events, err := decode(encoded)
		if err != nil {
			return
		}
		if again, err := decode(encodeEvents(nil, events)); err != nil || !proto.Equal(generated(again), generated(events)) {
			t.Fatalf("%v came back as %v (%v)", events, again, err)
		}
	})
}
