// Package secure turns certificate files into the TLS configurations of clients, nodes and hosts.
package secure

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

// Files names the PEM files of one end of a connection. Any may be "".
type Files struct {
	Cert string `json:"cert"`
	Key  string `json:"key"`
	CA   string `json:"ca"` // the authorities that may sign the other end's certificate
}

// Keys holds what Files names. It is safe for concurrent use.
type Keys struct {
	files       Files
	authorities []byte
	pool        *x509.CertPool // nil without Files.CA

	mu   sync.Mutex
	pair *tls.Certificate // nil without Files.Cert
	read time.Time
}

// rereadPeriod is how soon new connections show a renewed certificate.
const rereadPeriod = time.Second

// Load reads the files. It lets a certificate that has expired pass, so that a restart is no worse than running on.
func Load(files Files) (*Keys, error) {
	k := &Keys{files: files, read: time.Now()}
	var err error
	if files.Cert != "" {
		if k.pair, err = readPair(files); err != nil {
			return nil, err
		}
	}
	if files.CA != "" {
		if k.authorities, err = os.ReadFile(files.CA); err != nil {
			return nil, fmt.Errorf("cannot read the authority's certificate: %w", err)
		}
		if k.pool = x509.NewCertPool(); !k.pool.AppendCertsFromPEM(k.authorities) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", files.CA)
		}
	}
	return k, nil
}

func readPair(files Files) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", files.Cert, files.Key, err)
	}
	return &pair, nil
}

// current keeps the last good pair while the files are half replaced.
func (k *Keys) current() *tls.Certificate {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pair == nil {
		return &tls.Certificate{}
	}
	if time.Since(k.read) > rereadPeriod {
		if pair, err := readPair(k.files); err == nil {
			k.pair = pair
		}
		k.read = time.Now()
	}
	return k.pair
}

// Expiry is when the certificate that is shown now runs out.
func (k *Keys) Expiry() time.Time { return k.current().Leaf.NotAfter }

// CheckDates fails if there is a certificate and it is not valid now.
func (k *Keys) CheckDates() error {
	switch leaf, now := k.current().Leaf, time.Now(); {
	case leaf == nil:
	case now.After(leaf.NotAfter):
		return fmt.Errorf("the certificate %s expired at %s", k.files.Cert, leaf.NotAfter.Format(time.RFC3339))
	case now.Before(leaf.NotBefore):
		return fmt.Errorf("the certificate %s is not valid until %s; is this machine's clock right?", k.files.Cert, leaf.NotBefore.Format(time.RFC3339))
	}
	return nil
}

// CheckNode fails unless other nodes would accept the certificate, both when it dials them and when they dial these hosts.
func (k *Keys) CheckNode(hosts []string) error {
	var chain []*x509.Certificate
	for _, encoded := range k.current().Certificate {
		certificate, err := x509.ParseCertificate(encoded)
		if err != nil {
			return fmt.Errorf("%s: %w", k.files.Cert, err)
		}
		chain = append(chain, certificate)
	}
	for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
		err := k.verify(chain, usage)
		if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.IncompatibleUsage {
			return fmt.Errorf("the certificate %s must allow both serverAuth and clientAuth, since a node both listens and dials", k.files.Cert)
		}
		if err != nil {
			return fmt.Errorf("%s does not vouch for the certificate %s: %w", k.files.CA, k.files.Cert, err)
		}
	}
	for _, host := range hosts {
		if err := chain[0].VerifyHostname(host); err != nil {
			return fmt.Errorf("the certificate %s does not name %s, at which the other nodes dial this one: %w", k.files.Cert, host, err)
		}
	}
	return nil
}

func (k *Keys) verify(chain []*x509.Certificate, usage x509.ExtKeyUsage) error {
	options := x509.VerifyOptions{Roots: k.pool, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{usage}}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(options)
	return err
}
