package secrets

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

// Removed stands where a value was taken out of a request.
const Removed = "REMOVED"

// These patterns are the last words of the names of credentials.
const (
	keyKinds   = `api|access|account|admin|app|auth|client|license|master|private|secret|service|subscription|virtual`
	tokenKinds = `access|ad|api|auth|authorization|bearer|hf|id|oauth|private|refresh|security|session`

	keyWords    = `(` + keyKinds + `)_?keys?`
	tokenWords  = `(` + tokenKinds + `)_?tokens?`
	secretWords = `secrets?|passwords?|passwd|passphrase|credentials?|connection_?string`
	authWords   = `auth|authentication|authorization|bearer|jwt`
)

// credentialHints may stand anywhere in a name. "tokens" is left out, since it usually names a count.
const credentialHints = `auth|key|secret|cookie|passw|credential|signature|jwt|token($|[^s])|^sig$|^code$`

var (
	// keyName matches, in snake case, the names of fields and headers that hold a credential for certain.
	keyName = regexp.MustCompile(`(^|_)(` + keyWords + `|` + tokenWords + `|` + secretWords + `|` + authWords + `)$`)
	// ambiguousName matches the names that may hold a credential, and harmlessName the exceptions among them.
	ambiguousName = regexp.MustCompile(`(key|token)s?$`)
	harmlessName  = regexp.MustCompile(`(cache|idempotency|public)_?key$`)
	// credentialLikeName matches any header or parameter whose name hints at a credential.
	credentialLikeName = regexp.MustCompile(`(?i)` + credentialHints)
	linkName           = regexp.MustCompile(`(url|uri|endpoint|base)$`)
	wordStart          = regexp.MustCompile(`([a-z\d])([A-Z])|[-. ]`)

	// Only these parameters of a URL keep their values: any other could be a key.
	plainParams = []string{"alt", "api-version"}
)

func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
}

// certaintyOf judges from its name whether a header, a cookie or a parameter holds a credential.
func certaintyOf(name string, otherwise certainty) certainty {
	switch snake := snakeCase(name); {
	case keyName.MatchString(snake), snake == "key", snake == "token":
		return sure
	case credentialLikeName.MatchString(name) && !harmlessName.MatchString(snake):
		return likely
	}
	return otherwise
}

// NamesCredential reports whether a response header's value is to be removed.
func NamesCredential(name string) bool {
	return (credentialLikeName.MatchString(name) || strings.Contains(name, "session")) &&
		!strings.Contains(name, "ratelimit") && name != "www-authenticate"
}

// Header remembers what may be secret in a request header.
func (s *Set) Header(name, value string) {
	switch {
	case strings.EqualFold(name, "cookie"):
		for cookie := range strings.SplitSeq(value, ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			s.rememberEncoded(strings.Trim(cmp.Or(value, name), `"`), certaintyOf(name, likely))
		}
	case isLink(value):
		s.Link(value)
	default:
		s.remember(value, certaintyOf(name, possible))
	}
}

// rememberEncoded takes a percent-encoded value, in which a server may read a plus as a space.
func (s *Set) rememberEncoded(value string, c certainty) {
	if decoded, err := url.PathUnescape(value); err == nil {
		value = decoded
	}
	if s.remember(value, c); looksRandom(value) {
		s.add(strings.ReplaceAll(value, "+", " "), c)
	}
}

// URL returns an address without its user, its password and the values of its parameters, and remembers those.
func (s *Set) URL(raw string) string {
	address, err := url.Parse(raw)
	if err != nil {
		return Removed
	}
	if address.User != nil {
		password, _ := address.User.Password()
		s.remember(cmp.Or(password, address.User.Username()), sure)
	}
	query := address.Query()
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		encodedName, value, hasValue := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(encodedName)
		switch {
		case slices.Contains(plainParams, name):
		case !hasValue && looksRandom(name):
			s.remember(name, likely)
			query.Del(name)
		case query.Has(name):
			query.Set(name, Removed)
			fallthrough
		default:
			s.rememberEncoded(value, certaintyOf(name, likely))
		}
	}
	address.User, address.RawQuery, address.Fragment = nil, query.Encode(), ""
	return address.String()
}

func isLink(value string) bool {
	hasScheme := strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
	return hasScheme && !strings.ContainsAny(value, " \n")
}

// Link cleans a value as URL does if it is an address with a credential in it, and returns any other unchanged.
func (s *Set) Link(value string) string {
	if !isLink(value) {
		return value
	}
	address, err := url.Parse(value)
	if err != nil {
		return value
	}
	hasCredential := address.User != nil
	for name := range address.Query() {
		hasCredential = hasCredential || NamesCredential(strings.ToLower(name))
	}
	if hasCredential {
		return s.URL(value)
	}
	return value
}

// A field is what a name in a request's body says of its value.
type field struct {
	name                          string // in snake case
	isKey, isAmbiguous, namesLink bool
}

// A place is where a value stands in a request's body.
type place struct {
	field          // An array's elements have the array's.
	inConversation bool
	inCredential   bool // inside an object whose name says that it is one
	isHeader       bool // in headers for the server to pass on, as to a tool
	isSchema       bool // it describes a field of that name, and holds no value for it
}

func (p place) member(f field) place {
	return place{
		field:          f,
		inConversation: p.inConversation || wire.IsHistoryField(p.name),
		inCredential:   p.inCredential || !p.isSchema && p.isKey,
		isHeader:       strings.HasSuffix(p.name, "headers"),
		isSchema:       p.name == "properties" && !p.isSchema,
	}
}

// JSON returns a request's body, compacted and with its credentials removed, and remembers those.
// isPlainHeader says which of the headers in it keep their values.
func (s *Set) JSON(body string, isPlainHeader func(name string) bool) string {
	return bodyCleaner{s, isPlainHeader, map[string]field{}}.clean(gjson.Parse(body), place{})
}

type bodyCleaner struct {
	*Set
	isPlainHeader func(name string) bool
	fields        map[string]field // The patterns are slow, and messages and tools repeat a few names many times.
}

func (c bodyCleaner) fieldNamed(name string) field {
	f, isKnown := c.fields[name]
	if !isKnown {
		f.name = snakeCase(name)
		f.isKey, f.namesLink = keyName.MatchString(f.name), linkName.MatchString(f.name)
		f.isAmbiguous = ambiguousName.MatchString(f.name) && !harmlessName.MatchString(f.name)
		c.fields[name] = f
	}
	return f
}

func (c bodyCleaner) clean(value gjson.Result, at place) string {
	switch {
	case value.Type == gjson.String:
		if cleaned := c.cleanString(value.Str, at); cleaned != value.Str {
			c.removed++
			return string(gjson.AppendJSONString(nil, cleaned))
		}
	case value.IsArray():
		var elements []string
		for _, element := range value.Array() {
			elements = append(elements, c.clean(element, at))
		}
		return "[" + strings.Join(elements, ",") + "]"
	case value.IsObject():
		var members []string
		for name, member := range value.ForEach {
			members = append(members, name.Raw+":"+c.clean(member, at.member(c.fieldNamed(name.Str))))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	return value.Raw
}

func (c bodyCleaner) cleanString(value string, at place) string {
	isBareToken := at.name == "token"
	isValueOfCredential := at.inCredential && (at.isAmbiguous || at.name == "value")
	isDetailOfCredential := at.inCredential && at.name != "type"
	switch header := strings.ReplaceAll(at.name, "_", "-"); {
	case value == "", at.isHeader && c.isPlainHeader(header):
		return value
	case at.isHeader:
		c.Header(header, value)
	case at.isKey, isBareToken && !at.inConversation, isValueOfCredential:
		c.remember(value, sure)
	case isDetailOfCredential, isBareToken && !isPlainWord(value), at.isAmbiguous && looksRandom(value):
		c.remember(value, possible)
	case at.namesLink: // the name is checked so that a prompt which is a URL stays
		return c.Link(value)
	case at.name == "arguments":
		return c.cleanArguments(value, at)
	default:
		return value
	}
	return Removed
}

// cleanArguments cleans a tool call's arguments that are JSON inside a string.
// Arguments without a credential stay exactly as they are.
func (c bodyCleaner) cleanArguments(text string, at place) string {
	if wire.TooDeep(text) || !gjson.Valid(text) {
		return text
	}
	before := c.removed
	if cleaned := c.clean(gjson.Parse(text), at.member(field{})); c.removed > before {
		return cleaned
	}
	return text
}
