package secure

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ForCommand reads a command's --cacert, --cert and --key. It returns nil unless they or an endpoint ask for TLS.
func ForCommand(files Files, endpoints []string) (*tls.Config, error) {
	asksForTLS := func(endpoint string) bool { return strings.HasPrefix(strings.TrimSpace(endpoint), "https://") }
	if files == (Files{}) && !slices.ContainsFunc(endpoints, asksForTLS) {
		return nil, nil
	}
	if (files.Cert == "") != (files.Key == "") {
		return nil, errors.New("--cert and --key go together")
	}
	keys, err := Load(files)
	if err != nil {
		return nil, err
	}
	return keys.Client(), keys.CheckDates()
}

var hostName = regexp.MustCompile(`^[\w.:%-]+$`)

// IsHost admits names and IP addresses, and nothing that means something to a shell or in a URL.
func IsHost(host string) bool { return hostName.MatchString(host) }

// Address returns HOST:PORT of one of a command's --endpoints, which should be a node's listener of that name.
func Address(endpoint, listener string) (string, error) {
	address := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(endpoint), "http://"), "https://")
	address = strings.TrimSuffix(address, "/")
	host, port, _ := net.SplitHostPort(address)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || !IsHost(host) {
		return "", fmt.Errorf("--endpoints: want a node's %s address as HOST:PORT, not %q", listener, endpoint)
	}
	return address, nil
}

// Mismatch explains the error of an HTTP call if the two ends disagree about TLS, and otherwise returns nil.
func Mismatch(address string, err error) error {
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s is not trusted: %w", address, failure.Err)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "remote error" {
		return fmt.Errorf("%s wants a certificate that it trusts: %w", address, failure.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s does not speak TLS", address)
	}
	return nil
}
