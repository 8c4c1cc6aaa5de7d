package plug

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Learner is a perfect failure detector, as the host sees it.
type Learner interface {
	Learn(news ledger.Tally) (ledger.Tally, error)
}

// AddDetector lets the host reach one of Module.PerfectDetectors.
func (n *Node) AddDetector(name string, detector Learner) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.detectors[name] = detector
}

func (s *server) ShareDeaths(_ context.Context, news *pluginv1.Deaths) (*pluginv1.Deaths, error) {
	var detector Learner
	if node := s.node.Load(); node != nil {
		node.mu.Lock()
		detector = node.detectors[news.Detector]
		node.mu.Unlock()
	}
	if detector == nil {
		return nil, status.Error(codes.FailedPrecondition, "it has not started")
	}
	known, err := detector.Learn(news.Tally)
	return &pluginv1.Deaths{Detector: news.Detector, Tally: known}, err
}
