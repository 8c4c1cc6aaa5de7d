package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// serveDeaths passes a PUT's news to the detectors that it names, and asks all of them for a GET.
// The host keeps nothing, so a module that is down is an error, and the sender tries again.
func (n *node) serveDeaths(w http.ResponseWriter, request *http.Request) {
	var news health.Deaths
	if request.Method == http.MethodPut {
		if err := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxBody)).Decode(&news); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if news.Cluster != n.Cluster {
			http.Error(w, "this node belongs to another cluster", http.StatusConflict)
			return
		}
	}
	ctx, cancel := context.WithTimeout(request.Context(), health.ProbeLimit)
	defer cancel()
	known := health.Deaths{Cluster: n.Cluster, ID: n.Node, Tallies: map[string]ledger.Tally{}}
	for _, m := range n.modules {
		for _, detector := range m.Description.PerfectDetectors {
			key := health.DetectorKey(m.Name(), detector)
			if request.Method == http.MethodPut && news.Tallies[key] == nil {
				continue
			}
			var err error
			if known.Tallies[key], err = m.shareDeaths(ctx, detector, news.Tallies[key]); err != nil {
				http.Error(w, fmt.Sprintf("%s: %v", m.Name(), err), http.StatusServiceUnavailable)
				return
			}
		}
	}
	answerJSON(w, http.StatusOK, known)
}

func (m *module) shareDeaths(ctx context.Context, detector string, news ledger.Tally) (ledger.Tally, error) {
	plugin, err := m.awaitStart(ctx)
	if err != nil {
		return nil, err
	}
	known, err := plugin.ShareDeaths(ctx, &pluginv1.Deaths{Detector: detector, Tally: news})
	if err != nil {
		return nil, errors.New(status.Convert(err).Message())
	}
	return known.Tally, nil
}
