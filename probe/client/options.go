package client

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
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
	Reasoning, Browser     bool
	Headers                []string // as "Name: value"
	Body                   string   // a JSON object, merged into each request
	KeyVariable            string
	Timeout, IdleTimeout   time.Duration
	Network                Network
	Reuse                  bool
	Note, Tokenizer        string

	// Getenv reads the environment. If it is nil, the environment is empty.
	Getenv func(string) string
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

// buildHeader gathers the headers of every request, the user's last so that they win.
func buildHeader(o Options, e endpoint) (http.Header, error) {
	own, err := parseHeaders(o.Headers)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {"application/json"}, "Accept-Encoding": {"identity"}, "User-Agent": {"tokbeat"}}
	if o.Browser {
		header.Set("Accept-Encoding", BrowserEncodings)
	}
	for name, value := range e.dialect.Headers {
		header.Set(name, value)
	}
	keyHeader := cmp.Or(e.provider.keyHeader, e.dialect.KeyHeader, "Authorization")
	key, err := findKey(o, e, own.Get(keyHeader) != "" || own.Get("Authorization") != "" || e.address.Query().Has("key"))
	switch {
	case err != nil:
		return nil, err
	case key != "" && keyHeader == "Authorization":
		header.Set(keyHeader, "Bearer "+key)
	case key != "":
		header.Set(keyHeader, key)
	}
	if user := e.address.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: header}).SetBasicAuth(user.Username(), password)
	}
	for name, values := range own {
		header[name] = values
	}
	return header, nil
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			// The line itself may hold a key, so it is not shown.
			return nil, fmt.Errorf(`header %d is not of the form "Name: value" on one line`, i+1)
		}
		header.Add(name, value)
	}
	return header, nil
}

// findKey gives a vendor's variable only to that vendor's own host.
func findKey(o Options, e endpoint, hasOwn bool) (string, error) {
	read := func(name string) string { return strings.TrimSpace(o.Getenv(name)) }
	var key string
	switch vendor := vendorOf(&e.address); {
	case o.KeyVariable != "":
		if key = read(o.KeyVariable); key == "" {
			return "", fmt.Errorf("--api-key-env: %s is not set", variableName(o.KeyVariable))
		}
	case hasOwn:
	case vendor.keyVariable == "":
		key = read("TOKBEAT_API_KEY")
	default:
		if vendor.overridingVariable != "" {
			key = read(vendor.overridingVariable)
		}
		if key = cmp.Or(key, read(vendor.keyVariable), read("TOKBEAT_API_KEY")); key == "" {
			return "", fmt.Errorf("no key for %s: set %s", vendor.name, vendor.keyVariable)
		}
	}
	if !httpguts.ValidHeaderFieldValue(key) {
		return "", errors.New("the API key holds a line break or a control character")
	}
	return key, nil
}

// variableName does not repeat a key that was passed in place of its variable's name.
func variableName(name string) string {
	if name != strings.ToUpper(name) || strings.Contains(name, "-") {
		return "the variable (give its name, not the key)"
	}
	return name
}
