//go:build unix

package e2e

import (
	"bytes"
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// wantNotSaved expects exit status 2 with the reason, and no file.
func wantNotSaved(t *testing.T, why string, flags ...string) {
	t.Helper()
	cmd := exec.CommandContext(bounded(t), binary(t), append([]string{"snapshot", "save", "unwanted.backup"}, flags...)...)
	cmd.Dir = t.TempDir()
	wantExit(t, cmd, 2, why)
	wantEmpty(t, cmd.Dir)
}

// firstFormat was saved by the first version that could, and every later one must restore it.
const firstFormat = "testdata/format1.backup"

func TestBackupOfTheFirstFormatIsRestored(t *testing.T) {
	t.Parallel()
	c := restore(t, "raft+kv", 1, firstFormat)
	all := everything(t, c.clients[0])
	if kvs := all.Kvs; all.Header.Revision != 5 || len(kvs) != 1 || kvs[0].CreateRevision != 2 || kvs[0].ModRevision != 3 || kvs[0].Version != 2 {
		t.Errorf("got %v at revision %d", kvs, all.Header.Revision)
	}
	wantValue(t, c.clients[0], "hello", "world")
}

func TestRefusedRestoreLeavesNothing(t *testing.T) {
	t.Parallel()
	whole, err := os.ReadFile(firstFormat)
	check(t, err)
	altered := func(was, is string) []byte { return bytes.Replace(whole, []byte(was), []byte(is), 1) }
	// Its fault shows only once the plugins have begun to store it.
	foreign := altered("store-revision", "store-reversal")
	hash := sha256.Sum256(foreign[:len(foreign)-sha256.Size])
	copy(foreign[len(foreign)-sha256.Size:], hash[:])

	file := filepath.Join(t.TempDir(), "given.backup")
	wantRefused(t, "given.backup: no such file", "pb+kv", "--port=0", "--restore", file)
	wantRefused(t, "it is not a plain file", "pb+kv", "--port=0", "--restore", filepath.Dir(file))
	for why, contents := range map[string][]byte{
		"it is cut short":             whole[:len(whole)-1],
		"its checksum does not match": altered("world", "worle"),
		"it goes on past its end":     slices.Concat(whole, whole),
		"it is not a backup":          []byte("hello,world\n"),
		"it has format 2":             altered("mpback\x00\x01", "mpback\x00\x02"),
		`kv: it holds the variable "store-reversal", which this build of the module does not restore`: foreign,
	} {
		check(t, os.WriteFile(file, contents, 0o600))
		wantRefused(t, why, "pb+kv", "--port=0", "--restore", file)
	}
	check(t, os.WriteFile(file, whole, 0o600))
	wantRefused(t, "it holds the data of kv, and pb+lock needs that of lock", "pb+lock", "--port=0", "--restore", file)
}

func TestFolderOfAnotherCompositionSaysHowToMoveItsData(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := compose(t, 1)
	put(t, c.clients[0], "k", "moved")
	c.end()
	dir := t.TempDir()
	data := filepath.Join(dir, "ann's data")
	check(t, os.Rename(c.Plan.DataDir(), data))
	wantRefused(t, "holds a cluster already", "raft+kv", "--nodes=1", "--port=0", "--data", data, "--restore", save(t, "--data", data))
	wantRefused(t, "not raft+lock; compose that, or choose another folder with --data\n", "raft+lock", "--port=0", "--data", data)

	refusal, _ := exec.Command(binary(t), "compose", "pb+kv", "--unchecked", "--port=0", "--data", data).CombinedOutput()
	_, commands, _ := strings.Cut(strings.TrimSpace(string(refusal)), "To move its data, run: ")
	if !strings.HasPrefix(commands, "mpcal-link snapshot save ") {
		t.Fatalf("the refusal gives no commands: %s", refusal)
	}
	shell := exec.Command("sh", "-c", strings.Replace(commands, "&& ", "&& exec ", 1)+" --unchecked --port=0")
	check(t, os.Symlink(binary(t), filepath.Join(dir, "mpcal-link")))
	shell.Dir, shell.Env = dir, append(os.Environ(), "PATH="+dir)
	process, err := launch.Start(shell, filepath.Join(dir, "log"))
	check(t, err)
	defer wantCleanLog(t, process)
	defer process.Stop()
	moved := &launch.Cluster{Plan: launch.Plan{Binary: binary(t), Dir: dir}}
	check(t, os.Symlink(data+"-pb+kv", moved.Plan.DataDir()))
	eventually(t, func() error { return moved.Refresh(t.Context()) })
	wantValue(t, dial(t, moved.Endpoints()...), "k", "moved")
}

func TestStaleSaveTakesTheFurthestNodeThatCanBeRead(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: 3, Fuse: true})
	put(t, c.clients[2], "k", "only node 3 has this")
	data := c.Plan.DataDir()
	wantNotSaved(t, "--stale reads the folder of a stopped cluster", "--data", data, "--stale")
	c.end()
	fresh := compose(t, 1)
	fresh.end()
	check(t, os.RemoveAll(filepath.Join(data, "node1", "kv")))
	check(t, os.RemoveAll(filepath.Join(data, "node2", "kv")))
	check(t, os.Rename(filepath.Join(fresh.Plan.DataDir(), "node1", "kv"), filepath.Join(data, "node1", "kv")))

	wantNotSaved(t, "a node cannot safely run without its data; --stale saves", "--data", data)
	wantNotSaved(t, "belongs to the composition raft+kv, not pb+kv", "--data", data, "--compose", "pb+kv")
	wantValue(t, restore(t, "raft+kv", 1, save(t, "--data", data, "--stale")).clients[0], "k", "only node 3 has this")
}

func TestSaveRefusesWhatItCannotSave(t *testing.T) {
	t.Parallel()
	wantNotSaved(t, "there is no cluster under ./mpcal-link-data")
	wantNotSaved(t, "is not a data folder", "--data", t.TempDir())
	sets := composePlan(t, launch.Plan{Composition: "crdt+sets", Nodes: 1})
	wantNotSaved(t, "sets: it cannot be backed up", "--data", sets.Plan.DataDir())
	recorded := composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: 1, Record: t.TempDir()})
	wantNotSaved(t, "kv: it runs under --record", "--data", recorded.Plan.DataDir())
}
