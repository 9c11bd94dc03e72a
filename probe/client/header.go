package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"tokbeat/probe"
	"tokbeat/probe/internal/secrets"
)

// deliveryHeaders change how a reply is framed, compressed or held, and hold neither a credential nor an address.
// Among Anthropic's betas is the one that streams a tool call's arguments as they are made.
var deliveryHeaders = []string{"accept", "accept-encoding", "cache-control", "anthropic-beta"}

// DeliveryHeaders returns those headers of a recorded request that shape the reply's delivery, for [Options].Recorded.
func DeliveryHeaders(recorded probe.Trace) map[string]string {
	headers := map[string]string{}
	if response := recorded.Response; response != nil { // Some recorders miss the headers that their client adds last.
		headers["accept-encoding"] = response.Headers["content-encoding"]
	}
	for _, name := range deliveryHeaders {
		headers[name] = cmp.Or(recorded.Header.Request.Headers[name], headers[name])
		if value := headers[name]; value == "" || value == secrets.Removed || !httpguts.ValidHeaderFieldValue(value) {
			delete(headers, name)
		}
	}
	return headers
}

// buildHeader gathers the headers of every request, the user's last so that they win.
func buildHeader(o Options, e endpoint) (http.Header, error) {
	given, err := parseHeaders(o.Headers)
	if err != nil {
		return nil, err
	}
	header := http.Header{
		"Content-Type":    {"application/json"},
		"Accept-Encoding": {"identity"},
		"User-Agent":      {"tokbeat"},
	}
	for name, value := range o.Recorded {
		header.Set(name, value)
	}
	if o.Browser {
		header.Set("Accept-Encoding", BrowserEncodings)
	}
	for name, value := range e.dialect.Headers {
		header.Set(name, value)
	}
	keyHeader := cmp.Or(e.provider.keyHeader, e.dialect.KeyHeader, "Authorization")
	userGaveKey := given.Get(keyHeader) != "" || given.Get("Authorization") != "" || e.address.Query().Has("key")
	key, err := findKey(o, e, userGaveKey)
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
	for name, values := range given {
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

// findKey returns the API key from the environment, or "". A vendor's variable is read only for that vendor's host.
func findKey(o Options, e endpoint, userGaveKey bool) (string, error) {
	read := func(name string) string { return strings.TrimSpace(o.Getenv(name)) }
	var key, anyHostKey string
	if !o.withholdsKey {
		anyHostKey = read("TOKBEAT_API_KEY")
	}
	switch vendor := vendorOf(&e.address); {
	case o.KeyVariable != "":
		if key = read(o.KeyVariable); key == "" {
			return "", fmt.Errorf("--api-key-env: %s is not set", variableName(o.KeyVariable))
		}
	case userGaveKey:
	case vendor.keyVariable == "":
		key = anyHostKey
	default:
		if vendor.overridingVariable != "" {
			key = read(vendor.overridingVariable)
		}
		if key = cmp.Or(key, read(vendor.keyVariable), anyHostKey); key == "" {
			return "", fmt.Errorf("no key for %s: set %s", vendor.name, vendor.keyVariable)
		}
	}
	if !httpguts.ValidHeaderFieldValue(key) {
		return "", errors.New("the API key holds a line break or a control character")
	}
	return key, nil
}

// variableName returns a name to show in an error. A user may have passed the key itself, which must not be shown.
func variableName(name string) string {
	if name != strings.ToUpper(name) || strings.Contains(name, "-") {
		return "the variable (give its name, not the key)"
	}
	return name
}
