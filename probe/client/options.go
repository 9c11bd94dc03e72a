package client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// BrowserEncodings is the Accept-Encoding that Chrome and Firefox send.
const BrowserEncodings = "gzip, deflate, br, zstd"

// Options say where and how to send prompts. Each is the flag of the same name.
type Options struct {
	URL, Provider, Dialect string
	ExactURL               bool
	Model, System          string
	MaxTokens              int
	Reasoning, NoReasoning bool // with neither, the server decides
	Browser, ExactCounts   bool
	Headers                []string // as "Name: value"
	Body                   string   // a JSON object, merged into each request
	KeyVariable            string
	Timeout, IdleTimeout   time.Duration
	Network                Network
	Reuse                  bool
	Note, Tokenizer        string
	TextField              string

	// Recorded are headers from [DeliveryHeaders]. Browser and Headers override them. It is no flag.
	Recorded map[string]string

	// Getenv reads the environment. If it is nil, the environment is empty.
	Getenv func(string) string

	withholdsKey bool // TOKBEAT_API_KEY is meant for another host
}

// Network is how to reach a server.
type Network struct {
	CACert, Cert, Key string // PEM files
	HTTP1             bool
}

// TLS loads the certificates.
func (n Network) TLS() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if n.CACert != "" {
		pem, err := os.ReadFile(n.CACert)
		if err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--cacert: %s holds no PEM certificate", n.CACert)
		}
	}
	if n.Cert != "" || n.Key != "" {
		pair, err := tls.LoadX509KeyPair(n.Cert, cmp.Or(n.Key, n.Cert))
		if err != nil {
			return nil, fmt.Errorf("--cert and --key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// ProxyFrom honours the usual proxy variables. Loopback addresses never use a proxy.
func ProxyFrom(getenv func(string) string) func(*url.URL) (*url.URL, error) {
	either := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToLower(name))) }
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(either("HTTP_PROXY"), either("ALL_PROXY")),
		HTTPSProxy: cmp.Or(either("HTTPS_PROXY"), either("ALL_PROXY")),
		NoProxy:    either("NO_PROXY"),
	}
	return config.ProxyFunc()
}
