// Package torture puts the clients of package history on a cluster that link does harm to, and reports on the run.
package torture

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/history"
	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/link"
)

const (
	maxClients = 1024
	// settleWrites is how many each node must acknowledge between rounds.
	settleWrites = 20
	// frequentSnapshots has faults strike in mid-snapshot, and a node that was away catch up from one.
	frequentSnapshots = "kv.store-snapshot-bytes=20000"
)

// Options says what to run. Errors name these fields by the flags of `mpcal-link torture`.
type Options struct {
	Cluster link.Options // without Data and Log
	Faults  link.TortureOptions
	Clients int
}

// Run returns an error if the composition could not be tried, and otherwise a report with the verdict.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	if options.Clients < 2 || options.Clients > maxClients {
		return nil, fmt.Errorf("--clients must be from 2 to %d, not %d", maxClients, options.Clients)
	}
	folder, err := os.MkdirTemp("", "mpcal-link-torture-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if report == nil || report.Folder == "" {
			os.RemoveAll(folder)
		}
	}()
	log, err := os.Create(filepath.Join(folder, "cluster.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	options.Cluster.Data, options.Cluster.Log, options.Faults.Listener = filepath.Join(folder, "data"), log, "etcd"

	if slices.Contains(strings.Split(options.Cluster.Composition, "+"), "kv") {
		options.Cluster.Set = append([]string{frequentSnapshots}, options.Cluster.Set...) // a later one wins
	}

	load := &load{clients: options.Clients, seed: options.Faults.Seed, started: make(chan struct{})}
	faults, err := link.Torture(ctx, options.Cluster, options.Faults, load)
	if load.history == nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	seen := load.history.Stop()
	report = newReport(options, load, seen, faults)
	switch crash := firstCrash(log.Name()); {
	case seen.Finding != nil && seen.Finding.Verdict != history.Incomplete:
		report.Verdict, report.Message, report.picture = seen.Finding.Verdict, seen.Finding.Message, seen.Finding.Picture
	case errors.Is(err, link.ErrBreach):
		report.Verdict, report.Message = "contract", err.Error()
	case crash != "":
		report.Verdict, report.Message = "crash", "a process failed of its own accord: "+crash
	case ctx.Err() != nil:
		report.Verdict, report.Message = history.Incomplete, "it was interrupted"
		return report, nil
	case errors.Is(err, link.ErrStall):
		report.Verdict, report.Message = "liveness", err.Error()
	case seen.Finding != nil:
		report.Verdict, report.Message = seen.Finding.Verdict, seen.Finding.Message
	case err != nil || !seen.Finished:
		return nil, cmp.Or(err, errors.New("the run ended before its final read"))
	default:
		report.Verdict, report.Message = "ok", "the history is linearizable, and no acknowledged write is lost; that is a test, not a proof"
		return report, nil
	}
	report.Folder = folder
	return report, nil
}

// firstCrash finds what a restart hides from clients.
func firstCrash(logPath string) string {
	log, err := os.Open(logPath)
	if err != nil {
		return ""
	}
	defer log.Close()
	for lines := bufio.NewReader(log); err == nil; {
		var line string
		if line, err = lines.ReadString('\n'); launch.CrashSign.MatchString(line) {
			return fmt.Sprintf("%.500s", strings.TrimSpace(line))
		}
	}
	return ""
}

// load is the link.Clients of a run.
type load struct {
	clients int
	seed    uint64

	started chan struct{} // closed once the rest is set
	nodes   []int
	history *history.History
}

func (l *load) Run(ctx context.Context, addresses []string) error {
	var nodes []*clientv3.Client
	for i, address := range addresses {
		client, err := launch.Dial(address)
		if err != nil {
			return err
		}
		defer client.Close()
		nodes, l.nodes = append(nodes, client), append(l.nodes, i)
	}
	l.clients = max(l.clients, len(nodes))
	l.history = history.Start(ctx, nodes, l.clients, l.seed)
	close(l.started)
	select {
	case <-ctx.Done():
		return nil
	case <-l.history.Refuted():
		return errors.New("the history does not pass")
	}
}

func (l *load) Settle(ctx context.Context) error {
	select {
	case <-l.started:
		return l.history.Progress(ctx, settleWrites, l.nodes...)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *load) Finish(ctx context.Context) error { return l.history.Finish(ctx) }

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
