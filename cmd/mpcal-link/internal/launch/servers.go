package launch

// servers are a peer's processes, one for each node.
type servers []*Process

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
