package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// tableRow is a model with what TLC once took over it.
type tableRow struct {
	checkedModel
	recorded usage
}

// tableRows reads the table that -models names, if it names one.
func tableRows(t testing.TB) (rows []tableRow) {
	if *modelTable == "" {
		return nil
	}
	path, err := filepath.Abs(*modelTable)
	check(t, err)
	file, err := os.Open(path)
	check(t, err)
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	lines, err := reader.ReadAll()
	check(t, err)
	if len(lines) < 2 {
		t.Fatalf("%s: want a line of headings and a line for each model", path)
	}
	for _, line := range lines[1:] {
		cell := func(heading string) string {
			column := slices.Index(lines[0], heading)
			if column < 0 {
				t.Fatalf("%s has no column %s", path, heading)
			}
			return line[column]
		}
		number := func(heading string) float64 {
			n, err := strconv.ParseFloat(cell(heading), 64)
			check(t, err)
			return n
		}
		rows = append(rows, tableRow{
			checkedModel{
				name:   strings.TrimSuffix(filepath.Base(cell("config")), ".cfg"),
				target: filepath.Join(filepath.Dir(path), cell("spec")),
				config: filepath.Join(filepath.Dir(path), cell("config")),
			},
			usage{
				states: uint64(number("distinct")),
				times:  []time.Duration{time.Duration(number("tlc_seconds") * float64(time.Second))},
				peak:   int64(number("tlc_peak_mb") * mebibyte),
			},
		})
	}
	return rows
}

// digits has 10ⁿ states.
func digits(n int) checkedModel {
	return checkedModel{
		name: "digits", target: "testdata/checker/Digits.tla", config: "testdata/checker/Digits.cfg",
		flags: []string{"--const", fmt.Sprint("N=", n)},
	}
}

const raftFolder = moduleRoot + "/modules/raftproto"

// raftBounds are those of a model with one election and no crash.
type raftBounds struct {
	name, nodes, commands         string
	inFlight, consumers, barriers int
}

var (
	raftTiny  = raftBounds{name: "tiny", nodes: "n1, n2", commands: `"a"`, inFlight: 1, consumers: 1, barriers: 1}
	raftLong  = raftBounds{name: "long", nodes: "n1, n2, n3", commands: `"a"`, inFlight: 1, consumers: 1, barriers: 1}
	raftSmall = raftBounds{name: "small", nodes: "n1, n2, n3", commands: `"a", "b", "c"`, inFlight: 1, consumers: 1}
	raftLarge = raftBounds{name: "large", nodes: "n1, n2, n3", commands: `"a", "b", "c", "d", "e"`, inFlight: 1, consumers: 1}
)

// writeConfig returns the path of a configuration that ends with more.
func (r raftBounds) writeConfig(t testing.TB, more string) string {
	path := filepath.Join(t.TempDir(), r.name+".cfg")
	check(t, os.WriteFile(path, fmt.Appendf(nil, `CONSTANTS
    Nodes = {%s}  Commands = {%s}  MaxInFlight = %d  MaxConsumers = %d  MaxBarriers = %d
    Blobs = {}  Batch = 2  BatchBytes = 2  Window = 2  WindowBytes = 3  MaxTerm = 1  MaxProbing = 1
    ConsumerRoles = {"leader", "follower"}  MayClose = FALSE  MayArrive <- BoundedConsumers
SYMMETRY Symmetry
CONSTRAINT Bounded
INVARIANTS ElectionSafety LogMatching LeaderCompleteness StateMachineSafety
PROPERTY LeaderAppendOnly
%s`, r.nodes, r.commands, r.inFlight, r.consumers, r.barriers, more), 0o666))
	return path
}

func (r raftBounds) module(t testing.TB) checkedModel {
	return checkedModel{name: "raft", target: raftFolder, config: r.writeConfig(t, "")}
}

// translation is the same model as module, in files that TLC reads.
func (r raftBounds) translation(t testing.TB) checkedModel {
	dir := t.TempDir()
	if output, err := exec.Command(binary(t), "translate", raftFolder+"/Raft.tla", "-o", filepath.Join(dir, "Raft.tla")).CombinedOutput(); err != nil {
		t.Fatalf("translate: %v\n%s", err, output)
	}
	for _, path := range []string{
		"testdata/checker/System.tla", raftFolder + "/models/Safety.tla", raftFolder + "/models/Bounds.tla",
		moduleRoot + "/proto/contracts/TotalOrder.tla",
	} {
		text, err := os.ReadFile(path)
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), text, 0o666))
	}
	return checkedModel{
		name: "raft", target: filepath.Join(dir, "Bounds.tla"), flags: []string{"--translation"},
		config: r.writeConfig(t, "INIT SystemInit\nNEXT SystemNext\nINVARIANT KeepsContract\nCONSTANT ArrivalsAt <- Arrivals\n"),
	}
}

// The System that TLC is given is written apart from the generated one, and must keep up with it and with Raft.
func TestRaftsTranslationHasTheModulesStates(t *testing.T) {
	heavy(t)
	wantSameStates(t, raftTiny.module(t).check(t, 1), raftTiny.translation(t).check(t, 1))
}
