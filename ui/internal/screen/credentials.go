package screen

import (
	"net/url"
	"regexp"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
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
	case !hasColon, probe.IsPlainHeader(format.HeaderName(name)):
		return line
	default:
		return strings.TrimSuffix(line, secret) + maskAll(secret)
	}
}

var (
	// userPart matches the scheme, if any, and then a user and password. An @ in a path, as in a model's version, is
	// not the end of one.
	userPart = regexp.MustCompile(`^(\s*[A-Za-z]+://)?([^/?#]*)@`)
	// brokenUserPart is for an address that does not parse, perhaps because its password holds a / or a ?.
	brokenUserPart = regexp.MustCompile(`^(\s*[A-Za-z]+://)?(.*)@`)
	// pathPart matches all that comes before the path, and then the path.
	pathPart = regexp.MustCompile(`^((?:\s*[A-Za-z]+://)?[^/?#]*)([^?#]*)`)
	// parameterPart matches a parameter's name, if it has one, and then its value.
	parameterPart = regexp.MustCompile(`([?&#](?:[^=&#]*=)?)([^&#]*)`)
)

// maskURL hides the user, the password, a key in the path and the values of the parameters, even if it is half typed.
func maskURL(address string, _ bool) string {
	user := userPart
	if _, err := client.ParseURL(address); err != nil {
		user = brokenUserPart
	}
	if parts := user.FindStringSubmatch(address); parts != nil {
		address = parts[1] + maskAll(parts[2]) + address[len(parts[1])+len(parts[2]):]
	}
	parts := pathPart.FindStringSubmatch(address)
	address = parts[1] + strings.ReplaceAll(probe.SafePath(parts[2]), "*", string(maskRune)) + address[len(parts[0]):]
	return parameterPart.ReplaceAllStringFunc(address, func(parameter string) string {
		if isPlainParameter(parameter[1:]) {
			return parameter
		}
		parts := parameterPart.FindStringSubmatch(parameter)
		return parts[1] + maskAll(parts[2])
	})
}

// isPlainParameter reports whether a recording would keep "name=value" as it is.
func isPlainParameter(parameter string) bool { return probe.SafeURL("?"+parameter) == "?"+parameter }

// splitCredentials returns an address without its user, its password and any parameter or segment that could be a key,
// and those as one text. An address that has none, or that does not parse, is returned as it is.
func splitCredentials(address string) (plain, credentials string) {
	parsed, err := client.ParseURL(address)
	if err != nil {
		return address, ""
	}
	var kept []string
	credentials = parsed.User.String() + parsed.Fragment
	path := probe.SafePath(parsed.Path)
	if path != parsed.Path {
		credentials += parsed.Path
	}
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
	bare := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: path, RawPath: parsed.RawPath}
	bare.RawQuery = strings.Join(kept, "&")
	return bare.String(), credentials
}
