package e2e

import (
	"errors"
	"regexp"
	"testing"
)

func TestEtcdraftWaitsOutAFullDisk(t *testing.T) {
	t.Parallel()
	heavy(t)
	d := mountSmallDisk(t)
	c := d.compose("etcdraft+kv")
	put(t, c.clients[0], "a", "1")
	empty := d.fill(0)
	deleted := make(chan error, 1)
	go func() {
		_, err := c.clients[0].Delete(bounded(t), "a") // which the front end lets through
		deleted <- err
	}()
	eventually(t, func() error {
		if !regexp.MustCompile(`waits until there is room in \S*/etcdraft\b`).MatchString(c.Log()) {
			return errors.New("the log does not name the cause")
		}
		return nil
	})
	empty()
	check(t, <-deleted)
}
