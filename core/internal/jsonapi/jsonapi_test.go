package jsonapi

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var mapping = []struct{ json, tla string }{
	{`true`, `TRUE`},
	{`-9223372036854775808`, `-9223372036854775808`},
	{`"é\n` + "\uFFFD" + `"`, `"é\n` + "\uFFFD" + `"`},
	{`[]`, `<<>>`},
	{`[1,["a"]]`, `<<1, <<"a">>>>`},
	{`{"B":1,"a":{"b":false},"aa":2}`, `[B |-> 1, a |-> [b |-> FALSE], aa |-> 2]`},
	{`{"":1,"a b":2}`, `("" :> 1 @@ "a b" :> 2)`},
}

func TestJSONAndTLAMapToEachOther(t *testing.T) {
	for _, pair := range mapping {
		v, err := decode([]byte("\uFEFF " + pair.json + "\r\n"))
		if err != nil || v.String() != pair.tla {
			t.Fatalf("%s is %s, %v; want %s", pair.json, v, err, pair.tla)
		}
		if text, err := encode(v); err != nil || string(text) != pair.json {
			t.Errorf("%s is %s, %v; want %s", v, text, err, pair.json)
		}
	}
}

func TestRepliesThatNoRequestCouldBe(t *testing.T) {
	for want, v := range map[string]value.Value{
		`[1,2]`:        value.Interval(1, 2),
		`[[2,"None"]]`: value.Single(value.Int(2), value.Model("None")),
	} {
		if text, err := encode(v); err != nil || string(text) != want {
			t.Errorf("%s is %s, %v; want %s", v, text, err, want)
		}
	}
	for _, v := range []value.Value{value.Nat, value.String("\xff"), value.Single(value.String("\xff"), value.True)} {
		if text, err := encode(v); err == nil {
			t.Errorf("%s was written as %s", v, text)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, pair := range mapping {
		f.Add([]byte(pair.json))
	}
	f.Add([]byte(`[{}, "\ud83d\ude00\uFFFD"]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		v, err := decode(text)
		if err != nil {
			return
		}
		written, err := encode(v)
		again, againErr := decode(written)
		stored, storedErr := value.Decode(value.Encode(nil, v))
		if err != nil || againErr != nil || storedErr != nil || !value.Equal(v, again) || !value.Equal(v, stored) {
			t.Errorf("%s came back as %s and %s: %v, %v, %v", v, again, stored, err, againErr, storedErr)
		}
	})
}

func TestOnlyAcceptedRequestsReachTheSpec(t *testing.T) {
	words := value.NewShape("word").Set(value.Strings)
	failing := value.Where(value.Integers, func(n value.Value) bool { return value.Div(1, n.Int()) == 1 })
	post := func(body string) *http.Request {
		return httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	}
	fromPage := post(`1`)
	fromPage.Header.Set("Sec-Fetch-Site", "cross-site")
	for _, c := range []struct {
		request         *http.Request
		full, busy, off bool
		status          int
		said            string
	}{
		{request: post(`{"word":"hi"}`), status: 200, said: `{"word":"hi"}`},
		{request: post(`{"word":1}`), status: 400, said: `it accepts ([word : STRING]`},
		{request: post(`{"word":"hi","more":1}`), status: 400, said: "does not accept"},
		{request: post(`0`), status: 400, said: "does not accept 0: "},
		{request: post(``), status: 400, said: "not JSON"},
		{request: post(`1 1`), status: 400, said: "not JSON"},
		{request: post(`{"word":null}`), status: 400, said: "null"},
		{request: post(`1.0`), status: 400, said: "not an integer"},
		{request: post(`9223372036854775808`), status: 400, said: "not an integer"},
		{request: post(`{"word":"a","word":"b"}`), status: 400, said: "twice"},
		{request: post("\"\xff\""), status: 400, said: "UTF-8"},
		{request: post(`{"word":"\\ufffd\ud800"}`), status: 400, said: "surrogate"},
		{request: post(strings.Repeat("[", 101) + strings.Repeat("]", 101)), status: 400, said: "nested"},
		{request: post(strings.Repeat(" ", maxBodyBytes) + "1"), status: 413, said: "larger"},
		{request: post(`{"word":"hi"}`), full: true, status: 507, said: "disk"},
		{request: post(`1`), full: true, status: 200, said: "1"},
		{request: post(`1`), busy: true, status: 429, said: "too many"},
		{request: post(`1`), off: true, status: 421, said: "no process"},
		{request: fromPage, status: 403, said: "another site"},
		{request: httptest.NewRequest(http.MethodGet, path, nil), status: 405, said: "POST"},
		{request: httptest.NewRequest(http.MethodPost, "/", nil), status: 404, said: path},
	} {
		reached := false
		server := &Server{Accepts: value.Union(words, failing), Probe: value.Int(1), DiskFull: func() bool { return c.full }}
		if !c.off {
			server.Call = func(_ context.Context, request value.Value) (value.Value, error) {
				if reached = !c.busy; c.busy {
					return value.Value{}, resource.ErrBusy
				}
				return request, nil
			}
		}
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, c.request)
		if answer.Code != c.status || !strings.Contains(answer.Body.String(), c.said) || reached != (c.status == http.StatusOK) {
			t.Errorf("got %d %s, and the spec saw it: %t; want %d with %q", answer.Code, answer.Body, reached, c.status, c.said)
		}
	}
}
