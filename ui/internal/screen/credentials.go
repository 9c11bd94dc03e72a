package screen

import (
	"net/url"
	"regexp"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

// An originOwner is the origin that a credential is meant for: the one that it was given with or, failing that, the
// first that it was sent to. Until then it is "".
type originOwner string

func (o originOwner) allows(origin string) bool { return o == "" || string(o) == origin }

func (o *originOwner) claim(origin string) {
	if *o == "" {
		*o = originOwner(origin)
	}
}

// maskRune stands for one character of a credential.
const maskRune = '•'

func maskAll(text string) string { return strings.Repeat(string(maskRune), len([]rune(text))) }

// maskHeader hides a value that could be a key. Text with no colon could be a key that was pasted by itself, so it
// shows only while it is being typed.
func maskHeader(line string, focused bool) string {
	name, value, hasColon := strings.Cut(line, ":")
	switch secret := strings.TrimLeft(value, " "); {
	case !hasColon && !focused:
		return maskAll(line)
	case !hasColon, probe.IsPlainHeader(headerName(name)):
		return line
	default:
		return strings.TrimSuffix(line, secret) + maskAll(secret)
	}
}

// urlParts splits an address as it is being typed, when it may not parse, into the scheme, the user and password,
// the host and path, and the parameters. A password may hold any character, so it runs to the last @ before any ?.
var urlParts = regexp.MustCompile(`(?s)^(\s*[A-Za-z]+://)?([^?]*@)?([^?#]*)(.*)$`)

// queryValue matches a parameter's value, or the whole of one that has no name.
var queryValue = regexp.MustCompile(`([?&#])([^=&#]*=)?([^&#]*)`)

// maskURL hides the user, the password and the values of the parameters.
func maskURL(address string, _ bool) string {
	parts := urlParts.FindStringSubmatch(address)
	if user, hasUser := strings.CutSuffix(parts[2], "@"); hasUser && !isInPath(address) {
		parts[2] = maskAll(user) + "@"
	}
	parts[4] = queryValue.ReplaceAllStringFunc(parts[4], func(parameter string) string {
		if isPlainParameter(parameter[1:]) {
			return parameter
		}
		pieces := queryValue.FindStringSubmatch(parameter)
		return pieces[1] + pieces[2] + maskAll(pieces[3])
	})
	return strings.Join(parts[1:], "")
}

// isInPath reports whether an address parses with no user, so that any @ in it is its path's, as in a model's version.
func isInPath(address string) bool {
	parsed, err := client.ParseURL(address)
	return err == nil && parsed.User == nil
}

// isPlainParameter reports whether a recording would keep "name=value" as it is.
func isPlainParameter(parameter string) bool { return probe.SafeURL("?"+parameter) == "?"+parameter }

// splitCredentials returns an address without its user, its password and any parameter that could be a key, and those
// as one text. An address that has none, or that does not parse, is returned as it is.
func splitCredentials(address string) (plain, credentials string) {
	parsed, err := client.ParseURL(address)
	if err != nil {
		return address, ""
	}
	var kept []string
	credentials = parsed.User.String() + parsed.Fragment
	for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
		if isPlainParameter(parameter) {
			kept = append(kept, parameter)
		} else {
			credentials += parameter
		}
	}
	if credentials == "" {
		return address, ""
	}
	bare := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path, RawPath: parsed.RawPath}
	bare.RawQuery = strings.Join(kept, "&")
	return bare.String(), credentials
}
