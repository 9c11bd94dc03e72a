package probe

import (
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

const (
	removed = "REMOVED"
	// A key shorter than this is a placeholder such as "EMPTY", and may well be a word of the reply.
	shortestSecret = 8
	// An error body has no reply to spoil.
	shortestSecretInError = 4
)

var (
	credentialName = regexp.MustCompile(`(?i)auth|key|secret|cookie|passw|credential|signature|session|jwt|token($|[^s])|^sig$|^code$`)
	credentialKey  = regexp.MustCompile(`(?i)^(.*[_-])?(api[_-]?key|(access|secret|private|subscription)[_-]?key|secret|password|auth|authorization|credentials?|connection[_-]?string|` +
		`(access|ad|api|auth|authorization|bearer|hf|id|oauth|refresh|security|session)[_-]?token)$|^token$`)
	linkKey = regexp.MustCompile(`(?i)(url|uri|endpoint|base)$`)

	// What people give a local server that checks no key.
	placeholders = []string{"anything", "whatever", "placeholder", "something", "lm-studio", "not-needed"}

	// Only these request headers and URL parameters keep their values: any other could be a key.
	plainHeaders = []string{"host", "user-agent", "content-length", "anthropic-version", "anthropic-beta", "openai-beta"}
	plainParams  = []string{"alt", "api-version"}
)

// WithoutCredentials returns a Sink that passes a stream on to next with every
// credential removed from its request and headers, and overwritten wherever
// the server repeats it. Nothing else changes, times and sizes included.
func WithoutCredentials(next Sink) Sink { return &scrubber{next: next} }

// SafeURL returns a URL without its user, password and parameter values.
func SafeURL(raw string) string { return (&scrubber{}).cleanURL(raw) }

// IsPlainHeader reports whether a request header is known never to hold a credential.
func IsPlainHeader(name string) bool {
	name = strings.ToLower(name)
	return isKeptHeader(name) || slices.Contains(plainHeaders, name)
}

type scrubber struct {
	next     Sink
	secrets  []string
	doubtful []string // values that may be secrets, or words of a reply: masked only in an error
	shortest int
	held     []Read // reads that may end in the first part of a secret
}

func (s *scrubber) Begin(h Header) {
	s.shortest = shortestSecret
	request := &h.Request
	request.URL = s.cleanURL(request.URL)
	request.Headers = mapHeaders(request.Headers, func(name, value string) string {
		if IsPlainHeader(name) {
			return value
		}
		switch {
		case name == "cookie":
			for cookie := range strings.SplitSeq(value, "; ") {
				s.remember(cookie[strings.Index(cookie, "=")+1:])
			}
		case credentialName.MatchString(name):
			s.remember(value)
		default:
			s.doubtful = append(s.doubtful, value)
		}
		return removed
	})
	if wire.TooDeep(request.Body) || !gjson.Valid(request.Body) {
		request.Body = ""
	} else {
		request.Body = s.cleanJSON(gjson.Parse(request.Body), false)
	}
	request.Body, request.URL, h.Note = s.mask(request.Body), s.mask(request.URL), s.mask(h.Note)
	s.next.Begin(h)
}

func (s *scrubber) Respond(r Response) {
	if r.Status >= 300 {
		s.shortest = shortestSecretInError
		s.secrets = append(s.secrets, slices.DeleteFunc(s.doubtful, func(value string) bool { return len(value) < shortestSecret || value == removed })...)
	}
	r.Headers = mapHeaders(r.Headers, func(name, value string) string {
		switch {
		case name == "location":
			return s.mask(SafeURL(value))
		case credentialName.MatchString(name) && !strings.Contains(name, "ratelimit") && name != "www-authenticate":
			return removed
		}
		return s.mask(s.cleanLink(value))
	})
	s.next.Respond(r)
}

// Read holds a read back only while it ends in what could be the start of a secret.
func (s *scrubber) Read(r Read) {
	if len(s.secrets) == 0 {
		s.next.Read(r)
		return
	}
	s.held = append(s.held, r)
	body := r.Data
	if len(s.held) > 1 {
		body = joinReads(s.held)
	}
	body = s.mask(body)
	settled := len(body) - s.openSecret(body)
	for i := range s.held {
		size := len(s.held[i].Data)
		s.held[i].Data, body = body[:size], body[size:]
	}
	for len(s.held) > 0 && len(s.held[0].Data) <= settled {
		settled -= len(s.held[0].Data)
		s.next.Read(s.held[0])
		s.held = slices.Delete(s.held, 0, 1)
	}
}

func (s *scrubber) End(e End) {
	for _, read := range s.held {
		s.next.Read(read)
	}
	s.held, e.Detail = nil, s.mask(e.Detail)
	s.next.End(e)
}

// openSecret returns the length of the longest start of a secret that text ends in.
func (s *scrubber) openSecret(text string) (longest int) {
	for _, secret := range s.secrets {
		for n := min(len(secret)-1, len(text)); n > longest && len(secret) >= s.shortest; n-- {
			if text[len(text)-n] == secret[0] && strings.HasSuffix(text, secret[:n]) {
				longest = n
			}
		}
	}
	return longest
}

func (s *scrubber) mask(text string) string {
	for _, secret := range s.secrets {
		if len(secret) >= s.shortest && strings.Contains(text, secret) {
			text = strings.ReplaceAll(text, secret, strings.Repeat("*", len(secret)))
		}
	}
	return text
}

// remember notes a credential, and the part of it after a scheme such as Bearer.
func (s *scrubber) remember(value string) {
	scheme, secret, found := strings.Cut(value, " ")
	if !found {
		secret = value
	}
	if secret == removed || slices.Contains(placeholders, secret) {
		return
	}
	if pair, err := base64.StdEncoding.DecodeString(secret); err == nil && strings.EqualFold(scheme, "basic") {
		_, password, _ := strings.Cut(string(pair), ":")
		s.secrets = append(s.secrets, password)
	}
	s.secrets = append(s.secrets, secret)
	if escaped := strings.ReplaceAll(secret, "/", `\/`); escaped != secret { // as some JSON encoders write it
		s.secrets = append(s.secrets, escaped)
	}
}

func (s *scrubber) cleanURL(raw string) string {
	address, err := url.Parse(raw)
	if err != nil {
		return removed
	}
	if password, ok := address.User.Password(); ok {
		s.remember(password)
	} else if address.User != nil {
		s.remember(address.User.Username())
	}
	query := address.Query()
	for name, values := range query {
		if credentialName.MatchString(name) {
			s.remember(values[0])
		}
		if !slices.Contains(plainParams, name) {
			query.Set(name, removed)
		}
	}
	address.User, address.RawQuery, address.Fragment = nil, query.Encode(), ""
	return address.String()
}

// cleanLink is cleanURL for a value that is a URL with a credential in it. Any other stays as it is.
func (s *scrubber) cleanLink(value string) string {
	if !strings.HasPrefix(value, "http") || strings.ContainsAny(value, " \n") {
		return value
	}
	address, err := url.Parse(value)
	if err == nil && (address.User != nil || slices.ContainsFunc(slices.Collect(maps.Keys(address.Query())), credentialName.MatchString)) {
		return s.cleanURL(value)
	}
	return value
}

// cleanJSON returns a value, compacted, with the strings under credential names replaced.
// isHeaders says that it holds headers for the server to pass on, as to a tool.
func (s *scrubber) cleanJSON(value gjson.Result, isHeaders bool) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var members []string
	value.ForEach(func(name, member gjson.Result) bool {
		cleaned := s.cleanJSON(member, strings.HasSuffix(name.Str, "headers"))
		switch {
		case member.Type != gjson.String:
		case credentialKey.MatchString(name.Str) || isHeaders && credentialName.MatchString(name.Str):
			s.remember(member.Str)
			cleaned = `"` + removed + `"`
		case isHeaders && !IsPlainHeader(name.Str):
			cleaned = `"` + removed + `"`
		case linkKey.MatchString(name.Str): // and not a prompt that happens to be a URL
			if link := s.cleanLink(member.Str); link != member.Str {
				cleaned = string(gjson.AppendJSONString(nil, link))
			}
		}
		if value.IsObject() {
			cleaned = name.Raw + ":" + cleaned
		}
		members = append(members, cleaned)
		return true
	})
	if value.IsObject() {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",") + "]"
}

func mapHeaders(headers map[string]string, clean func(name, value string) string) map[string]string {
	if headers == nil {
		return nil
	}
	cleaned := make(map[string]string, len(headers))
	for name, value := range headers {
		name = strings.ToLower(name)
		cleaned[name] = clean(name, value)
	}
	return cleaned
}
