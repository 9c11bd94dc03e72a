package tap

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"tokbeat/probe/client"
)

// Environment returns the variables, as NAME=value, that send an app's calls to a proxy that listens at an address.
// They are the base URL of the upstream's own API, the other base URLs that are named, and what keeps the calls from
// going to a forward proxy.
func (p *Proxy) Environment(listening netip.AddrPort, others []string) ([]string, error) {
	variables, err := client.BaseURLVariables(p.upstream, p.options.Header.Dialect, others)
	if err != nil {
		return nil, err
	}
	host := listening.Addr().Unmap()
	if host.IsUnspecified() {
		host = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	origin := "http://" + netip.AddrPortFrom(host, listening.Port()).String()
	var settings []string
	for _, variable := range variables {
		settings = append(settings, variable.Name+"="+origin+variable.Path)
	}
	return append(settings, bypassProxy(p.options.Getenv, host.String())...), nil
}

// bypassProxy adds a host to NO_PROXY, in both of the spellings that programs read.
// It does so only if a proxy is set, because Python takes any such variable as a reason to ignore the system's proxy.
func bypassProxy(getenv func(string) string, host string) (settings []string) {
	isSet := func(name string) bool { return getenv(name) != "" || getenv(strings.ToLower(name)) != "" }
	if getenv == nil || !slices.ContainsFunc([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, isSet) {
		return nil
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		hosts := cmp.Or(getenv(name), getenv("NO_PROXY"), getenv("no_proxy"))
		if hosts != "*" && !slices.Contains(strings.Split(hosts, ","), host) {
			hosts = strings.TrimPrefix(hosts+","+host, ",")
		}
		if hosts != getenv(name) {
			settings = append(settings, name+"="+hosts)
		}
	}
	return settings
}
