package client

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/internal/wire"
)

// ErrNoEndpoint means that nothing says where to send a request. There is no default host.
var ErrNoEndpoint = errors.New("no endpoint: pass --url or --provider, or set TOKBEAT_URL")

// Dialects lists those in which a request can be made. The others of [probe.Dialects] can only be read.
func Dialects() []string {
	return slices.DeleteFunc(wire.Names(), func(name string) bool {
		dialect, _ := wire.Named(name)
		return !dialect.CanBeSpoken()
	})
}

// An endpoint is where requests go, and in which dialect.
type endpoint struct {
	provider  provider
	dialect   *wire.Dialect
	address   url.URL // as the user gave it
	base      string  // the path of the API's root
	isExact   bool    // requests go to address as it is, with no path added
	model     string  // if the address names one
	hasNoBase bool    // nothing shows where the API's root is, so its list of models cannot be found
}

// resolveEndpoint works out the address and the dialect. A dialect that the user names comes first, then one that the
// URL's path implies, and then the provider's.
func resolveEndpoint(o Options) (e endpoint, err error) {
	raw := o.URL
	if o.Provider != "" {
		if e.provider, err = providerNamed(o.Provider); err != nil {
			return e, err
		}
		if raw = cmp.Or(raw, e.provider.url); raw == "" {
			return e, fmt.Errorf("--provider %s needs --url with the address of your resource", e.provider.name)
		}
	}
	address, err := ParseURL(cmp.Or(raw, o.Getenv("TOKBEAT_URL")))
	if err != nil {
		return e, err
	}
	if e.address = *address; o.Provider == "" {
		e.provider = vendorOf(address)
	}
	path := strings.TrimRight(address.Path, "/")
	implied, suffix := wire.ForPath(path)
	foreign, isForeign := wire.ForForeignPath(path)
	name := cmp.Or(o.Dialect, foreign, e.provider.dialect, wire.DefaultDialect)
	if o.Dialect == "" && implied != nil {
		name = implied.Name
	}
	if e.dialect, err = wire.Named(name); err != nil {
		return e, err
	}
	if base := e.dialect.CompatibleBase; o.Dialect == "" && base != "" && strings.HasSuffix(path, base) {
		e.dialect, _ = wire.Named(wire.DefaultDialect)
	}
	switch e.isExact = implied != nil || isForeign || o.ExactURL; {
	case !e.isExact:
		e.base = e.baseUnder(path)
		return e, nil
	case implied == nil:
		e.hasNoBase = true
	default:
		if e.base = strings.TrimSuffix(path, suffix); strings.HasPrefix(suffix, implied.Base+"/") {
			e.base += implied.Base
		}
	}
	e.model = wire.ModelInPath(path)
	if platform := e.dialect.Platform; platform != nil && strings.HasSuffix(path, platform.Suffix) {
		e.provider.keyHeader, e.provider.patch = platform.KeyHeader, platform.Patch
	}
	return e, nil
}

// baseUnder completes a host or a base the way that each vendor's own SDK does.
func (e endpoint) baseUnder(path string) string {
	versioned := strings.HasPrefix(path[strings.LastIndex(path, "/")+1:], "v1")
	switch base := e.dialect.Base; {
	case path == "":
		return cmp.Or(e.provider.base, base)
	case e.dialect.TakesAnyBase, strings.HasSuffix(path, base), versioned && strings.HasPrefix(base, "/v1"):
		return path
	default:
		return strings.TrimSuffix(path, "/v1") + base
	}
}

// ParseURL reads an address as people type it. Without a scheme, a local name or a port means http.
func ParseURL(raw string) (*url.URL, error) {
	if raw = strings.TrimSpace(raw); raw == "" {
		return nil, ErrNoEndpoint
	}
	if !strings.Contains(raw, "://") {
		raw = likelyScheme(raw) + "://" + raw
	}
	address, err := url.Parse(raw)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		shown := "the address"
		if err == nil {
			shown = probe.SafeURL(raw)
		}
		return nil, fmt.Errorf("%s is not an http or https URL, such as http://localhost:8080", shown)
	}
	return address, nil
}

func likelyScheme(address string) string {
	bare, err := url.Parse("//" + address)
	if err != nil || bare.Port() == "443" {
		return "https"
	}
	isLocalName, isIP := !strings.Contains(bare.Host, "."), net.ParseIP(bare.Hostname()) != nil
	if bare.Port() != "" || isLocalName || isIP {
		return "http"
	}
	return "https"
}

// needsModel reports whether no request can be addressed without a model.
func (e endpoint) needsModel() bool { return !e.isExact && strings.Contains(e.dialect.Path, "{model}") }

func (e endpoint) requestURL(model string) *url.URL {
	if e.isExact {
		address := e.address
		return &address
	}
	model = url.PathEscape(strings.TrimPrefix(model, "models/"))
	return e.under(strings.Replace(e.dialect.Path, "{model}", model, 1))
}

// under returns the address of an escaped path, and perhaps a query, below the API's root.
func (e endpoint) under(pathAndQuery string) *url.URL {
	path, query, _ := strings.Cut(pathAndQuery, "?")
	root := e.address
	root.Path, root.RawPath = "/"+strings.TrimPrefix(e.base, "/"), ""
	address := root.JoinPath(path)
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")
	return address
}
