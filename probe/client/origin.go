package client

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/internal/secrets"
	"tokbeat/probe/internal/wire"
)

// Origin returns the scheme, host and port that requests would go to, or "" if the options name none.
// A credential that was given for one origin is not meant for another.
func (o Options) Origin() string {
	if o.Getenv == nil {
		o.Getenv = noEnvironment
	}
	e, err := resolveEndpoint(o)
	if err != nil {
		return ""
	}
	port := cmp.Or(e.address.Port(), map[string]string{"http": "80", "https": "443"}[e.address.Scheme])
	return e.address.Scheme + "://" + net.JoinHostPort(strings.ToLower(e.address.Hostname()), port)
}

// WithoutCredentials returns the options for a request to another origin than they were given for. They send neither
// KeyVariable nor TOKBEAT_API_KEY, no header that could hold a key, and REMOVED for a key in Body. A vendor's own
// variable still goes to that vendor's host, and the URL is left to the caller.
func (o Options) WithoutCredentials() Options {
	o.KeyVariable, o.withholdsKey = "", true
	o.Headers = slices.DeleteFunc(slices.Clone(o.Headers), func(line string) bool {
		name, _, _ := strings.Cut(line, ":")
		return !probe.IsPlainHeader(strings.TrimSpace(name))
	})
	if !wire.TooDeep(o.Body) && gjson.Valid(o.Body) { // New refuses any other body.
		o.Body = new(secrets.Set).JSON(o.Body, probe.IsPlainHeader)
	}
	return o
}

func noEnvironment(string) string { return "" }
