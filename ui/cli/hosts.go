package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
)

// listenFlags say where tap or serve listens, and under which names a browser may reach it.
type listenFlags struct {
	address string
	allowed []string
}

func (f *listenFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.address, "listen", "127.0.0.1:8787",
		"`address` to listen on; a bare port means loopback")
	registerAllowedHosts(command, &f.allowed)
}

func registerAllowedHosts(command *cobra.Command, allowed *[]string) {
	listFlag(command, allowed, "allow-host", "public host `name` under which a browser may reach it; repeatable",
		func(text string) (string, error) {
			if name := hostName(text); name != "" && !strings.Contains(name, "*") {
				return name, nil
			}
			return "", errors.New("it must be one host's name, such as dev.example.com")
		})
}

// guard stops DNS rebinding, in which a site points its own name at this machine so that its page may read
// from it. Only a browser can be used in that way, so other programs may name any host.
// The first refusal is also told to refused, since a page may hide its own errors.
func (f listenFlags) guard(next http.Handler, refused func(message string)) http.Handler {
	allowed := append([]string{hostName(f.address)}, f.allowed...)
	var first sync.Once
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostName(r.Host)
		if !fromBrowser(r.Header) || isPrivateName(name) || name != "" && slices.Contains(allowed, name) {
			next.ServeHTTP(w, r)
			return
		}
		message := fmt.Sprintf("refused a browser's request under the public name %[1]s, "+
			"as any site could send one; if the name is yours, pass --allow-host %[1]s", name)
		first.Do(func() { refused(message) })
		http.Error(w, "tokbeat "+message, http.StatusForbidden)
	})
}

// hostName returns the name in a host, a host and port, or a URL, or "" if there is none.
func hostName(text string) string {
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}

// privateEndings are reserved, or so widely used on private networks that public DNS withholds them.
// Any other counts as public, so that a new top-level domain is safe from its first day.
var privateEndings = []string{
	".localhost", ".local", ".localdomain", ".internal", ".test", ".home.arpa",
	".lan", ".home", ".corp", ".intranet", ".private", ".svc", ".docker", ".consul",
}

// isPrivateName reports whether a name is one that no site can own.
func isPrivateName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	return name != "" && !strings.Contains(name, ".") ||
		slices.ContainsFunc(privateEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// fromBrowser looks for the headers that a page cannot keep its browser from sending.
// Sec-Fetch-Mode is not among them, because Node sends it too.
func fromBrowser(header http.Header) bool {
	if header["Origin"] != nil || header["Sec-Fetch-Site"] != nil {
		return true
	}
	// A GET to a page's own plain-http origin has neither of those. PowerShell also calls itself Mozilla.
	agent := header.Get("User-Agent")
	if strings.HasPrefix(agent, "Mozilla/") && !strings.Contains(agent, "PowerShell") {
		return true
	}
	// Firefox lets a page replace the user agent, but still sends these two.
	return header["Accept-Language"] != nil && header["Priority"] != nil
}
