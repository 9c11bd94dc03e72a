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
	secretWords = `secrets?|passwords?|passwd|pwd|pass|passphrase|credentials?|connection_?string|cookies?`
	authWords   = `auth|authentication|authorization|bearer|jwt`
)

// credentialHints may stand anywhere in a name. "tokens" is left out, since it usually names a count.
const credentialHints = `auth|key|secret|cookie|passw|pwd|credential|signature|jwt|token($|[^s])|^sig$|^code$`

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
	case strings.HasSuffix(strings.ToLower(name), "cookie"):
		for cookie := range strings.SplitSeq(value, ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			s.rememberEncoded(strings.Trim(cmp.Or(value, name), `"`), certaintyOf(name, likely))
		}
	case strings.Contains(value, "://") && s.Link(value) != value, isLink(value):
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

// URL returns an address without its user, its password, the values of its parameters and any key in its path,
// and remembers those.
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
	address.RawPath = s.Path(address.EscapedPath())
	address.Path, _ = url.PathUnescape(address.RawPath) // It was escaped well, and whole segments have been replaced.
	address.User, address.RawQuery, address.Fragment = nil, query.Encode(), ""
	return address.String()
}

func isLink(value string) bool {
	hasScheme := strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
	return hasScheme && !strings.ContainsAny(value, " \n")
}

// Link cleans a value as URL does if it is a web address with a credential in it. In any other value it overwrites
// the credentials of the URLs that it holds.
func (s *Set) Link(value string) string {
	address, err := url.Parse(value)
	if err != nil || !isLink(value) {
		return s.maskText(value, false)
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
	holdsHeaders, holdsArguments  bool
}

// A place is where a value stands in a request's body.
type place struct {
	field          // An array's elements have the array's.
	inConversation bool
	inArguments    bool // of a tool call
	inCredential   bool // inside an object whose name says that it is one
	isHeader       bool // in headers for the server to pass on, as to a tool
	isSchema       bool // it describes a field of that name, and holds no value for it
}

func (p place) member(f field) place {
	inConversation := p.inConversation || wire.IsHistoryField(p.name)
	return place{
		field:          f,
		inConversation: inConversation,
		inArguments:    p.inArguments || inConversation && f.holdsArguments,
		inCredential:   p.inCredential || !p.isSchema && p.isKey,
		isHeader:       p.holdsHeaders,
		isSchema:       p.name == "properties" && !p.isSchema,
	}
}

// JSON returns a request's body, compacted and with its credentials removed, and remembers those.
// isPlainHeader says which of the headers in it keep their values.
func (s *Set) JSON(body string, isPlainHeader func(name string) bool) string {
	return bodyCleaner{Set: s, isPlainHeader: isPlainHeader}.clean(gjson.Parse(body), place{})
}

type bodyCleaner struct {
	*Set
	isPlainHeader func(name string) bool
	onRemoved     func(quoted string) // may be nil
}

func (s *Set) fieldNamed(name string) field {
	f, isKnown := s.fields[name]
	if !isKnown {
		f.name = snakeCase(name)
		f.isKey, f.namesLink = keyName.MatchString(f.name), linkName.MatchString(f.name)
		f.isAmbiguous = ambiguousName.MatchString(f.name) && !harmlessName.MatchString(f.name)
		f.holdsHeaders = strings.HasSuffix(f.name, "headers")
		f.holdsArguments = f.name == "arguments" || f.name == "args" || f.name == "input"
		if s.fields == nil {
			s.fields = map[string]field{}
		}
		s.fields[name] = f
	}
	return f
}

func (c bodyCleaner) clean(value gjson.Result, at place) string {
	switch {
	case value.Type == gjson.String:
		if cleaned := c.cleanString(value.Str, at); cleaned != value.Str {
			if c.removed++; cleaned == Removed && c.onRemoved != nil {
				c.onRemoved(value.Raw)
			}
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
	case at.name == "pwd" && strings.HasPrefix(value, "/"): // It may be a folder, which the prompt names too.
	case at.isKey && strings.Contains(at.name, "cookie") && strings.Contains(value, "="):
		c.Header("cookie", value)
		c.remember(value, sure)
	case at.isKey, isBareToken && !at.inConversation, isValueOfCredential:
		c.remember(value, sure)
	case isDetailOfCredential, isBareToken && !isPlainWord(value), at.isAmbiguous && looksRandom(value):
		c.remember(value, possible)
	case at.namesLink && isLink(value) && !at.inConversation && c.hasKeyInPath(value):
		return c.URL(value)
	case at.namesLink && c.Link(value) != value: // the name is checked so that a prompt which is a URL keeps its form
		return c.Link(value)
	case at.name == "arguments":
		return c.cleanArguments(value, at)
	default:
		return c.maskText(value, at.inArguments)
	}
	return Removed
}

func (s *Set) hasKeyInPath(link string) bool {
	address, err := url.Parse(link)
	return err == nil && s.Path(address.Path) != address.Path
}

// cleanArguments cleans a tool call's arguments that are JSON inside a string.
// Arguments without a credential stay exactly as they are.
func (c bodyCleaner) cleanArguments(text string, at place) string {
	if wire.TooDeep(text) || !gjson.Valid(text) {
		masked, _ := c.maskArguments(text, true)
		return masked
	}
	before := c.removed
	if cleaned := c.clean(gjson.Parse(text), at.member(field{})); c.removed > before {
		return cleaned
	}
	return text
}
