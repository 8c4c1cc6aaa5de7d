package secure

import "testing"

func TestAnEndpointIsAHostAndAPort(t *testing.T) {
	for endpoint, want := range map[string]string{
		"node-1.example:2381": "node-1.example:2381", " https://[fe80::1%eth0]:2381/": "[fe80::1%eth0]:2381",
		"node": "", ":2381": "", "node:0": "", "node:65536": "", "a|b:2381": "", "user@node:2381": "", "node:2381/status": "",
	} {
		if got, err := Address(endpoint, "http"); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", endpoint, got, err, want)
		}
	}
}
