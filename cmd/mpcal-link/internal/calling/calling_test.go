package calling

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestARequestGoesToAnotherNodeOnlyIfItHadNoEffect(t *testing.T) {
	answering := func(status int, body string) *httptest.Server {
		return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}))
	}
	down := answering(http.StatusOK, "0")
	for _, c := range []struct {
		first    *httptest.Server
		said     string // or "" if the second node should answer
		badInput bool
	}{
		{first: down},
		{first: answering(http.StatusTooManyRequests, `{"error":"busy"}`)},
		{first: answering(http.StatusMisdirectedRequest, `{"error":"not here"}`)},
		{first: answering(http.StatusInsufficientStorage, `{"error":"full"}`)},
		{first: answering(http.StatusServiceUnavailable, `{"error":"unknown"}`), said: "unknown"},
		{first: answering(http.StatusBadRequest, `{"error":"ill-shaped"}`), said: "ill-shaped", badInput: true},
		{first: answering(http.StatusNotFound, "404 page not found"), said: "not the json address", badInput: true},
		{first: httptest.NewTLSServer(nil), said: "speaks TLS", badInput: true},
		{first: httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })),
			said: "may still take effect"},
	} {
		var asked atomic.Bool
		second := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			asked.Store(true)
			fmt.Fprint(w, "7")
		}))
		down.Close()
		reply, err := Call(t.Context(), []string{c.first.Listener.Addr().String(), second.Listener.Addr().String()}, nil, []byte("1"))
		c.first.Close()
		second.Close()
		if c.said == "" && (err != nil || string(reply) != "7") {
			t.Errorf("got %q, %v; want the second node's reply", reply, err)
		}
		if c.said != "" && (asked.Load() || !strings.Contains(fmt.Sprint(err), c.said) || errors.As(err, new(BadInput)) != c.badInput) {
			t.Errorf("got %#v, and asked again: %t; want %q", err, asked.Load(), c.said)
		}
	}
}
