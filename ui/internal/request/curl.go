package request

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/net/http/httpguts"

	"tokbeat/probe"
)

const (
	keyVariable = `"$API_KEY"`
	// longestArgument is safely under the 128 KiB that Linux allows one argument of a program.
	longestArgument = 100_000
)

var (
	// keyName matches the headers and parameters that take an API's key.
	keyName = regexp.MustCompile(`(?i)^(authorization|key|access_token|.*(api|subscription)[-_]?key)$`)
	// keyHeaders are for a source that does not show how the key was sent. Other dialects take a bearer token.
	keyHeaders = map[string]string{"anthropic": "x-api-key", "gemini": "x-goog-api-key"}
	// curlsOwnHeaders describe one connection or one encoding of the body, and would be wrong for another.
	curlsOwnHeaders = []string{"connection", "content-encoding", "content-length", "expect", "transfer-encoding"}
	keyInPath       = regexp.MustCompile(`/\*{8,}`)
	notInVariable   = regexp.MustCompile(`[^A-Z0-9]`)
)

// Curl writes the request as one line for a POSIX shell. $API_KEY stands for the key, and a variable such as
// $HEADER_COOKIE, $PARAM_SIG or $PATH_KEY for any other value that was removed. curl leaves out a header whose variable
// is unset.
func (r Request) Curl() (string, error) {
	if r.Missing != "" {
		return "", errors.New("no curl command: the request's body is not in the recording")
	}
	address, err := url.Parse(r.clean.URL)
	if err != nil || address.Opaque != "" {
		address = &url.URL{}
	}
	words := []string{"curl", "--no-buffer"}
	if strings.Contains(address.Host+address.EscapedPath(), "[") {
		words = append(words, "--globoff")
	}
	words = append(words, urlWord(address))
	headers := r.curlHeaders(address)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		word, err := headerWord(name, headers[name])
		if err != nil {
			return "", err
		}
		words = append(words, "-H", word)
	}
	if cmp.Or(headers["accept-encoding"], "identity") != "identity" {
		words = append(words, "--compressed")
	}
	command, body := strings.Join(words, " "), quote(escapeUnprintable(r.clean.Body))
	if len(body) > longestArgument { // printf is built into the shell, and so has no such limit.
		return "printf %s " + body + " | " + command + " --data-binary @-", nil
	}
	return command + " --data-raw " + body, nil
}

// urlWord starts with $BASE_URL unless the address is a whole one for HTTP, so that curl never opens a local file and
// never guesses that a key may be sent in the clear.
func urlWord(address *url.URL) string {
	word, literal := `"$BASE_URL"`, address.EscapedPath()
	if address.Host != "" && (address.Scheme == "http" || address.Scheme == "https") {
		word, literal = "", (&url.URL{Scheme: address.Scheme, Host: address.Host}).String()+literal
	}
	if at := keyInPath.FindStringIndex(literal); at != nil {
		word, literal = word+quote(literal[:at[0]+1])+`"$PATH_KEY"`, literal[at[1]:]
	}
	query, separator := address.Query(), "?"
	for _, name := range slices.Sorted(maps.Keys(query)) {
		literal += separator + url.QueryEscape(name) + "="
		if pair := "?" + url.QueryEscape(name) + "=x"; probe.SafeURL(pair) == pair {
			literal += url.QueryEscape(query.Get(name))
		} else {
			word, literal = word+quote(literal)+variableFor("PARAM_", name), ""
		}
		separator = "&"
	}
	if literal == "" {
		return word
	}
	return word + quote(literal)
}

func (r Request) curlHeaders(address *url.URL) map[string]string {
	headers := map[string]string{"content-type": "application/json"}
	for name, value := range r.clean.Headers {
		isImplied := name == "host" && (value == address.Host || address.Host == "") || strings.HasPrefix(name, ":")
		if !isImplied && !slices.Contains(curlsOwnHeaders, name) {
			headers[name] = value
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(headers)), maps.Keys(address.Query()))
	// A local server needs no key, but a browser's export leaves out the one that was sent.
	mayNeedKey := len(r.clean.Headers) == 0 || address.Scheme == "https"
	if mayNeedKey && !slices.ContainsFunc(names, keyName.MatchString) {
		headers[cmp.Or(keyHeaders[r.clean.Dialect], "authorization")] = ""
	}
	return headers
}

func headerWord(name, value string) (string, error) {
	switch {
	case !httpguts.ValidHeaderFieldName(name), strings.ContainsFunc(value, isUnprintable):
		return "", errors.New("no curl command: a recorded header has a character that HTTP does not allow")
	case name == "authorization":
		return quote(name+": Bearer ") + keyVariable, nil
	case !probe.IsPlainHeader(name):
		return quote(name+": ") + variableFor("HEADER_", name), nil
	}
	return quote(name + ": " + value), nil
}

// variableFor names the variable for a removed value. The prefix keeps a recording from naming one of the user's own.
func variableFor(prefix, name string) string {
	if keyName.MatchString(name) {
		return keyVariable
	}
	return `"$` + prefix + notInVariable.ReplaceAllString(strings.ToUpper(name), "_") + `"`
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }

// escapeUnprintable leaves compact JSON with the same meaning, since it can have such characters only in its strings.
func escapeUnprintable(json string) string {
	var escaped strings.Builder
	for _, r := range json {
		if !isUnprintable(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
