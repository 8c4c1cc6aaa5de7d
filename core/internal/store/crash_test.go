package store

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const jobVariable, dirVariable = "STORE_TEST_JOB", "STORE_TEST_DIR"

// jobs run in a child process until it is killed.
var jobs = map[string]func(*cells) error{"steps": takeSteps, "purge": purge}

func TestMain(m *testing.M) {
	job := jobs[os.Getenv(jobVariable)]
	if job == nil {
		os.Exit(m.Run())
	}
	c, err := openCells(os.Getenv(dirVariable))
	if err == nil {
		err = job(c)
	}
	fmt.Fprintln(os.Stderr, "the job ended before it was killed:", err)
	os.Exit(1)
}

// killAt runs a job, kills it once it has printed a line that is due, and returns its last line.
func killAt(t *testing.T, job, dir string, due func(line string) bool) (last string) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), jobVariable+"="+job, dirVariable+"="+dir), os.Stderr
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	for lines, killed := bufio.NewScanner(out), false; lines.Scan(); {
		if last = lines.Text(); !killed && due(last) {
			must(t, child.Process.Kill())
			killed = true
		}
	}
	wantError(t, child.Wait(), "signal: killed")
	return last
}

func takeSteps(c *cells) error {
	for {
		c.assign(c.state().step(uint64(c.variable.Value().Int())))
		if err := c.Commit(); err != nil {
			return err
		}
		fmt.Println(c.variable.Value())
	}
}

func TestAKillKeepsEveryCommitAndNoPartOfAnother(t *testing.T) {
	r, dir, want := rand.New(rand.NewPCG(1, 0)), t.TempDir(), initial
	for range scaled(12) {
		left := 1 + r.IntN(60)
		// Killed twice, so that one recovery starts from another.
		killAt(t, "steps", dir, func(string) bool { return true })
		acknowledged, err := strconv.ParseInt(killAt(t, "steps", dir, func(string) bool { left--; return left == 0 }), 10, 64)
		must(t, err)
		c := mustOpen(t, dir)
		got := c.state().whole()
		steps := c.variable.Value().Int()
		must(t, c.Close())
		for want.variable.Int() < steps {
			want = want.step(uint64(want.variable.Int()))
		}
		if steps < acknowledged || steps > acknowledged+1 || !value.Equal(got, want.whole()) {
			t.Fatalf("after %d commits it holds %s, want %s", acknowledged, got.Brief(), want.whole().Brief())
		}
	}
}

var doomed = value.Range{Lo: "doomed/", Hi: "doomed0"}

func doomedKey(i int) string { return fmt.Sprintf("%s%08d", doomed.Lo, i) }

func fill(t testing.TB, c *cells, keys int) {
	names, results := make([]value.Value, keys), make([]value.Value, keys)
	for i := range names {
		names[i], results[i] = value.String(doomedKey(i)), value.Int(int64(i))
	}
	assign(c.table, value.MapPut(value.Function(value.SortedSet(names), results), value.String("spared"), value.True))
	must(t, c.Commit())
}

// purge deletes the doomed keys, and kills itself when the disk holds only a part of that.
func purge(c *cells) error {
	go func() {
		for {
			if found, _ := c.db.getStored("d/p12\x00" + doomedKey(0)); found == nil {
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill() // the test sees if this fails
			}
		}
	}()
	table := value.MapPut(value.MapDeleteRange(c.table.Value(), doomed), value.String(doomedKey(1)), value.False)
	c.assign(state{value.Int(1), value.Tuple(value.True), table})
	if err := c.Commit(); err != nil {
		return err
	}
	select {} // until the kill, which is late
}

// tornStore returns a folder that holds a part of purge's step. A kill that comes after the whole step is tried again.
func tornStore(t *testing.T) string {
	for range 5 {
		dir, keys := t.TempDir(), scaled(200_000)
		c := mustOpen(t, dir)
		fill(t, c, keys)
		must(t, c.Close())

		killAt(t, "purge", dir, nil)

		torn := &database{dir: dir, log: &badgerLog{}}
		must(t, torn.openBadger())
		torn.upkeep, torn.table = &upkeep{}, badgerTable{torn}
		last, err := torn.getStored("d/p12\x00" + doomedKey(keys-1))
		must(t, errors.Join(err, torn.badger.Close()))
		if last != nil {
			return dir
		}
	}
	t.Fatal("each kill came too late to show anything")
	return ""
}

func TestAKillInTheMiddleOfAHugeStepLeavesAllOfIt(t *testing.T) {
	dir := tornStore(t)
	c := mustOpen(t, dir)
	if got, want := c.state().whole().String(), `<<1, <<TRUE>>, ("doomed/00000001" :> FALSE @@ "spared" :> TRUE)>>`; got != want {
		t.Fatalf("got %.200s, want %s", got, want)
	}

	// The journal must be spent, or it would undo this.
	assign(c.variable, value.Int(2))
	must(t, c.Commit())
	must(t, c.Close())
	c = mustOpen(t, dir)
	defer c.Close()
	if got := c.variable.Value(); got != value.Int(2) {
		t.Errorf("got %s, want 2", got)
	}
}
