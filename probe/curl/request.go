package curl

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"tokbeat/probe"
)

var (
	loggedRequest = regexp.MustCompile(`(?:^|\s|\d)> ([A-Z]+) (\S+) HTTP/[\d.]+$`)
	loggedHeader  = regexp.MustCompile(`(?:^|\s)> ([\w.-]+): *(.*)$`)
	// Each alternative has two groups: a name, and the credential.
	pastedKey = regexp.MustCompile(`(?i)` +
		`\b([\w-]*(?:authorization|api[-_]?key|(?:auth|access|api)[-_]token))["']?: *["']?` +
		`((?:(?:bearer|basic|token|api-?key|key) )?[\w.~+/=-]{8,})` +
		`|\b([\w-]+)["']?: *["']?(bearer [\w.~+/=-]{8,})` +
		`|\b(cookie)["']?: *["']?([^"'\r\n]+=[^"'\r\n]+)` +
		`|[?&]([\w-]*key)=([\w.~%-]{8,})`)
	// Only curl's lines about the connection tell a request's scheme.
	connectionInfo = regexp.MustCompile(`\* (?:(Connected to|Established connection)|SSL connection|ALPN|schannel)`)
	pastedQuery    = regexp.MustCompile(`\bcurl [^\n]*?(\?[^\s"']+=[^\s"']+)`)
)

// RequestIn finds the last request that curl -v shows in text. Its headers also hold whatever else could be a
// credential in earlier requests, a pasted command or a log, so that probe.WithoutCredentials can overwrite it
// where the server repeats it.
func RequestIn(text string) probe.Request {
	var found fields
	var scheme, host, target string
	var others strings.Builder
	inRequest := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if info := connectionInfo.FindStringSubmatch(line); info != nil && info[1] == "" {
			scheme = "https:"
		} else if info != nil {
			scheme = cmp.Or(scheme, "http:")
		}
		if !strings.Contains(line, "> ") {
			inRequest = inRequest && !strings.HasSuffix(line, ">")
			others.WriteString(line + "\n")
		} else if request := loggedRequest.FindStringSubmatch(line); request != nil {
			found.addQuery(target)
			inRequest, target = true, request[2]
		} else if header := loggedHeader.FindStringSubmatch(line); header == nil || !inRequest {
			others.WriteString(line + "\n")
		} else if found.add(header[1], header[2]); strings.EqualFold(header[1], "host") {
			host = header[2]
		}
	}
	for _, match := range pastedKey.FindAllStringSubmatch(others.String(), -1) {
		found.add(match[1]+match[3]+match[5]+match[7], match[2]+match[4]+match[6]+match[8])
	}
	for _, match := range pastedQuery.FindAllStringSubmatch(others.String(), -1) {
		found.addQuery(match[1])
	}
	if strings.HasPrefix(target, "/") && host != "" {
		target = scheme + "//" + host + target
	}
	if address, err := url.Parse(target); err != nil || address.Path == "" { // CONNECT names only a host.
		found.addQuery(target)
		target = ""
	}
	return probe.Request{URL: target, Headers: found.headers}
}

// KeysIn returns the headers of RequestIn that could be credentials, and the values in its URL's query.
func KeysIn(text string) map[string]string {
	request := RequestIn(text)
	var keys fields
	for name, value := range request.Headers {
		if !probe.IsPlainHeader(name) {
			keys.add(name, value)
		}
	}
	keys.addQuery(request.URL)
	return keys.headers
}

// fields gathers headers, and keeps every value of one that is given twice.
type fields struct {
	headers map[string]string
	seen    map[[2]string]bool
}

func (f *fields) add(name, value string) {
	const maxFields = 128 // Each one costs a search of the whole reply.
	name = strings.ToLower(name)
	if f.seen[[2]string{name, value}] || len(f.headers) == maxFields {
		return
	}
	if f.headers == nil {
		f.headers, f.seen = map[string]string{}, map[[2]string]bool{}
	}
	switch earlier := f.headers[name]; {
	case earlier == "" || probe.IsPlainHeader(name):
		f.headers[name] = value
	case name == "cookie" && len(f.seen) < maxFields:
		f.headers[name] = earlier + "; " + value
	default:
		f.headers[fmt.Sprintf("%s-%d", name, len(f.seen))] = value
	}
	f.seen[[2]string{name, value}] = true
}

// addQuery adds the values in a URL that probe.SafeURL would remove.
func (f *fields) addQuery(address string) {
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" && probe.SafeURL("?"+pair) != "?"+pair {
			plain, _ := url.QueryUnescape(value)
			f.add("query-"+name, cmp.Or(plain, value))
		}
	}
}
