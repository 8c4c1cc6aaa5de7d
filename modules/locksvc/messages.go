package locksvc

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// These limits keep a full table within what one stored variable holds.
const (
	maxLocks      = 16
	maxLockBytes  = 255
	maxClaimBytes = 128
)

const (
	minTTL = time.Second
	maxTTL = time.Hour
)

type acquireBody struct {
	Claim      string   `json:"claim"`
	Locks      []string `json:"locks"`
	TTLMillis  int64    `json:"ttl_ms"`
	WaitMillis int64    `json:"wait_ms"`
}

type renewBody struct {
	Claim string `json:"claim"`
	Token int64  `json:"token"`
}

type releaseBody struct {
	Claim string `json:"claim"`
}

// A standing is "held", "waiting" or "gone". Only a holder has a token.
type standing struct {
	State string `json:"state"`
	Token int64  `json:"token,omitempty"`
}

type queue struct {
	Claims []place `json:"claims"`
}

type place struct {
	Claim string `json:"claim"`
	Token int64  `json:"token,omitempty"`
}

// A failure is the answer whose status is not 200.
type failure struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (f *failure) Error() string { return f.Message }

func (a acquireBody) check() error {
	switch {
	case len(a.Locks) < 1 || len(a.Locks) > maxLocks:
		return fmt.Errorf("a claim needs from 1 to %d locks, not %d", maxLocks, len(a.Locks))
	case a.TTLMillis < minTTL.Milliseconds() || a.TTLMillis > maxTTL.Milliseconds():
		return fmt.Errorf("ttl_ms must be from %d to %d, not %d", minTTL.Milliseconds(), maxTTL.Milliseconds(), a.TTLMillis)
	case a.WaitMillis < 0 || a.WaitMillis > a.TTLMillis/2:
		return fmt.Errorf("wait_ms must be from 0 to half of ttl_ms, since the lease runs meanwhile, not %d", a.WaitMillis)
	}
	for _, lock := range a.Locks {
		if err := checkLock(lock); err != nil {
			return err
		}
	}
	return checkClaim(a.Claim)
}

func (r renewBody) check() error {
	if r.Token < 1 {
		return errors.New("token must be the positive number that the claim was granted")
	}
	return checkClaim(r.Claim)
}

func (r releaseBody) check() error { return checkClaim(r.Claim) }

func checkLock(name string) error { return checkName("lock", name, maxLockBytes) }

func checkClaim(name string) error { return checkName("claim", name, maxClaimBytes) }

func checkName(of, name string, limit int) error {
	switch {
	case len(name) < 1 || len(name) > limit:
		return fmt.Errorf("the name of a %s needs from 1 to %d bytes, not %d", of, limit, len(name))
	case strings.ContainsRune(name, utf8.RuneError): // JSON turns bad bytes into this rune, which would make two names one
		return fmt.Errorf("the name of a %s must be UTF-8, which %+q is not", of, name)
	}
	return nil
}
