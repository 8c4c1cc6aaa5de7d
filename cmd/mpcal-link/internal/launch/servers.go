package launch

import "context"

// servers are a peer's processes, one for each node.
type servers []*Process

// bringUp calls start, which adds the servers, and waits until they are ready. On failure none is left.
func (s *servers) bringUp(ctx context.Context, start func() error, ready func(context.Context) error) error {
	err := start()
	if err == nil {
		err = await(ctx, ready, *s...)
	}
	if err != nil {
		s.Stop()
	}
	return err
}

// PIDs returns the ids of the processes, in the order of the nodes.
func (s servers) PIDs() []int {
	var pids []int
	for _, server := range s {
		pids = append(pids, server.PID())
	}
	return pids
}

// Stop kills the servers. Asked politely, each would spend seconds handing over its work.
func (s servers) Stop() {
	for _, server := range s {
		server.Kill()
	}
}
