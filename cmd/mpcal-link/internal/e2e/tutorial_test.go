//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	exitComment = regexp.MustCompile(`# exits with (\d)`)
)

// A reader follows the tutorial in an empty folder, with compose in a second terminal.
type reader struct {
	t       *testing.T
	dir     string
	path    string
	cluster *launch.Process
	printed string // by the last block of commands
}

func TestTheTutorial(t *testing.T) {
	heavy(t)
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(moduleRoot, "docs/tutorial.md"))
	check(t, err)
	tools := t.TempDir()
	check(t, os.Symlink(binary(t), filepath.Join(tools, "mpcal-link")))
	r := &reader{t: t, dir: filepath.Join(t.TempDir(), "my prøjects"), path: tools + ":" + os.Getenv("PATH")}
	check(t, os.Mkdir(r.dir, 0o700))
	t.Cleanup(r.stopCluster)
	follow := map[string]func(string){"sh": r.run, "text": r.see, "diff": r.edit, "tla": r.findInSpec}
	blocks := fencedBlock.FindAllStringSubmatch(string(page), -1)
	if fences := strings.Count(string(page), "```"); len(blocks) == 0 || fences != 2*len(blocks) {
		t.Fatalf("found %d blocks among %d fences", len(blocks), fences)
	}
	for _, block := range blocks {
		follow[block[1]](block[2])
	}

	r.stopCluster()
	r.run("sh tally/test.sh")
	r.see("PASS")
}

func (r *reader) shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "PATH="+r.path)
	return cmd
}

func (r *reader) run(block string) {
	r.printed = ""
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, "mpcal-link compose ") {
			r.compose(line)
			continue
		}
		want := 0
		if comment := exitComment.FindStringSubmatch(line); comment != nil {
			want, _ = strconv.Atoi(comment[1])
		}
		cmd := r.shell(line)
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != want {
			r.t.Fatalf("%sended with %v, want status %d:\n%s", line, err, want, output)
		}
		r.printed += string(output)
	}
}

func (r *reader) compose(line string) {
	r.stopCluster()
	cluster, err := launch.Start(r.shell("exec "+line), filepath.Join(r.t.TempDir(), "compose.log"))
	check(r.t, err)
	r.cluster = cluster
	eventually(r.t, func() error {
		select {
		case <-cluster.Exited():
			r.t.Fatalf("%shas ended", line)
		default:
		}
		if !strings.Contains(cluster.Log(), "\nready ") {
			return fmt.Errorf("%sis not ready", line)
		}
		return nil
	})
	r.printed += cluster.Log()
}

func (r *reader) stopCluster() {
	if r.cluster != nil {
		r.cluster.Stop()
		wantCleanLog(r.t, r.cluster)
	}
}

// see wants the block's text in order, with anything at each "..." and between lines.
func (r *reader) see(block string) {
	rest, found := r.printed, false
	for part := range strings.SplitSeq(strings.ReplaceAll(block, "...", "\n"), "\n") {
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(part)); !found {
			r.t.Fatalf("the tutorial shows %q, which is not in its place in:\n%s", part, r.printed)
		}
	}
}

func (r *reader) spec() (path, text string) {
	path = filepath.Join(r.dir, "tally/Tally.tla")
	contents, err := os.ReadFile(path)
	check(r.t, err)
	return path, string(contents)
}

func (r *reader) findInSpec(excerpt string) {
	if _, text := r.spec(); strings.Count(text, excerpt) != 1 {
		r.t.Fatalf("the spec does not have this just once:\n%s", excerpt)
	}
}

func (r *reader) edit(diff string) {
	sides := map[byte]string{}
	for line := range strings.Lines(diff) {
		sides[line[0]] += line[1:]
	}
	r.findInSpec(sides['-'])
	path, text := r.spec()
	check(r.t, os.WriteFile(path, []byte(strings.Replace(text, sides['-'], sides['+'], 1)), 0o600))
}
