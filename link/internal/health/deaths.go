package health

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
)

// DeathsPath is the route by which a host shows what its perfect failure detectors know (GET), and adds to it (PUT).
const DeathsPath = "/deaths"

// Deaths is the body of both.
type Deaths struct {
	Cluster uint64                  `json:"cluster,string"`
	ID      int                     `json:"id"`      // of the node that speaks; 0 for an operator
	Tallies map[string]ledger.Tally `json:"tallies"` // by module.detector
}

// DetectorKey names a detector in Deaths.
func DetectorKey(module, detector string) string { return module + "." + detector }

// AskDeaths returns what the host at HOST:PORT knows.
func (c Client) AskDeaths(ctx context.Context, address string) (Deaths, error) {
	return c.shareDeaths(ctx, http.MethodGet, address, nil)
}

// TellDeaths returns once the detectors at HOST:PORT have stored the news.
func (c Client) TellDeaths(ctx context.Context, address string, news Deaths) error {
	body, err := json.Marshal(news)
	if err == nil {
		_, err = c.shareDeaths(ctx, http.MethodPut, address, body)
	}
	return err
}

func (c Client) shareDeaths(ctx context.Context, method, address string, body []byte) (known Deaths, err error) {
	err = c.call(ctx, method, address, DeathsPath, body, func(code int, answer io.Reader) error {
		if code == http.StatusServiceUnavailable || code == http.StatusConflict {
			reason, _ := io.ReadAll(io.LimitReader(answer, 200))
			return fmt.Errorf("%s answers %q", address, strings.TrimSpace(string(reason)))
		}
		if json.NewDecoder(answer).Decode(&known) != nil || known.Cluster == 0 || known.ID < 1 {
			return notANode(address)
		}
		return nil
	})
	return known, err
}
