//go:build unix

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A credential is a certificate and its key, in files too.
type credential struct {
	t           *testing.T
	cert, key   string
	certificate *x509.Certificate
	private     *ecdsa.PrivateKey
}

func newAuthority(t *testing.T) *credential {
	return (&credential{t: t}).issue("", func(c *x509.Certificate) { c.IsCA, c.BasicConstraintsValid = true, true })
}

// issue signs a certificate for an IP address, or for none if it is "", after the edits.
func (ca *credential) issue(ip string, edits ...func(*x509.Certificate)) *credential {
	t, dir := ca.t, ca.t.TempDir()
	c := &credential{t: t, cert: filepath.Join(dir, "cert.pem"), key: filepath.Join(dir, "key.pem")}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	if ip != "" {
		template.IPAddresses = []net.IP{net.ParseIP(ip)}
	}
	for _, edit := range edits {
		edit(template)
	}
	var err error
	c.private, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	if ca.private == nil {
		ca = &credential{certificate: template, private: c.private}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, ca.certificate, c.private.Public(), ca.private)
	check(t, err)
	c.certificate, err = x509.ParseCertificate(signed)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(c.private)
	check(t, err)
	check(t, os.WriteFile(c.cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	check(t, os.WriteFile(c.key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return c
}

// trusting is for a client that trusts ca, and shows own, unless that is nil, whoever signed it.
func (ca *credential) trusting(own *credential) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AddCert(ca.certificate)
	if own != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return &tls.Certificate{Certificate: [][]byte{own.certificate.Raw}, PrivateKey: own.private}, nil
		}
	}
	return config
}

// composeFlags takes "" for the client listeners, or "peer-".
func (c *credential) composeFlags(side string, ca *credential) []string {
	return []string{"--" + side + "cert-file=" + c.cert, "--" + side + "key-file=" + c.key, "--" + side + "trusted-ca-file=" + ca.cert}
}

func (c *credential) commandFlags(ca *credential) []string {
	return []string{"--cacert=" + ca.cert, "--cert=" + c.cert, "--key=" + c.key}
}
