package host

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mpcal-link/mpcal-link/link/internal/backup"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/launch"
)

func (n *node) serveBackup(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	overdue := time.AfterFunc(health.BackupPatience, cancel)
	header, data, err := n.beginBackup(ctx)
	if !overdue.Stop() {
		err = fmt.Errorf("it could not catch up with the cluster within %v", health.BackupPatience)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := backup.Write(impatientWriter{w}, header, data); err != nil {
		n.log.Warn().Err(err).Msg("a backup broke off")
		panic(http.ErrAbortHandler) // so that the response does not end as a whole one would
	}
}

func (n *node) beginBackup(ctx context.Context) (header backup.Header, data []io.Reader, err error) {
	header = backup.Header{Composition: n.Plan.Name(), Cluster: n.Cluster, Saved: time.Now().UTC()}
	for _, m := range n.modules {
		if !m.IsBackedUp() {
			continue
		}
		dump, err := m.save(ctx)
		if err != nil {
			return header, nil, fmt.Errorf("%s: %w", m.Name(), err)
		}
		header.Modules, data = append(header.Modules, backup.Module{Name: m.Name(), Node: n.Node, Index: dump.Index}), append(data, dump)
	}
	return header, data, nil
}

func (m *module) save(ctx context.Context) (launch.Dump, error) {
	plugin, err := m.awaitStart(ctx)
	if err != nil {
		return launch.Dump{}, err
	}
	return plugin.Save(ctx, "")
}

// impatientWriter gives up on a reader that has stalled, for whom the store would keep old versions for ever.
type impatientWriter struct{ http.ResponseWriter }

func (w impatientWriter) Write(piece []byte) (int, error) {
	if err := http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(health.BackupPatience)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(piece)
}
