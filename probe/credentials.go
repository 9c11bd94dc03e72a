package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/secrets"
	"tokbeat/probe/internal/wire"
)

// plainHeaders are request headers that never hold a credential, beside the dialects' own and those that
// redaction keeps. The value of any other header is removed, because it could be a key.
var plainHeaders = []string{"host", "user-agent", "content-length"}

// WithoutCredentials returns a Sink that passes a stream on to next with every
// credential removed from its request and headers, and overwritten wherever
// the server repeats it. No time, size, count or event's meaning changes.
func WithoutCredentials(next Sink) Sink { return &credentialRemover{next: next} }

// SafeURL returns a URL without its user, password and parameter values, and with the path of SafePath.
func SafeURL(raw string) string { return new(secrets.Set).URL(raw) }

// SafePath returns a URL's path with any key in it overwritten with *.
func SafePath(path string) string { return new(secrets.Set).Path(path) }

// IsPlainHeader reports whether a request header is known never to hold a credential.
func IsPlainHeader(name string) bool {
	name = strings.ToLower(name)
	return isKeptHeader(name) || slices.Contains(plainHeaders, name) || wire.IsPlainHeader(name)
}

type credentialRemover struct {
	next    Sink
	secrets secrets.Set

	// original is the stream with its reads as they came.
	original  Trace
	masker    *secrets.Masker // nil until there may be something to mask, since it decodes each event a second time
	lastBytes string          // of the reads so far, while there is no masker
	passed    int             // how many reads have gone on to next
	changed   map[int]string  // what went on in the place of a read's data, by its index
}

func (s *credentialRemover) Begin(h Header) {
	request := &h.Request
	request.URL = s.secrets.URL(request.URL)
	request.Headers = mapHeaders(request.Headers, func(name, value string) string {
		if IsPlainHeader(name) {
			return value
		}
		s.secrets.Header(name, value)
		return secrets.Removed
	})
	body := ""
	if !wire.TooDeep(request.Body) && gjson.Valid(request.Body) {
		body = s.secrets.JSON(request.Body, IsPlainHeader)
	}
	inRequest := s.secrets.InRequest()
	request.Body = inRequest.Mask(body)
	request.URL = inRequest.Mask(request.URL)
	request.Model = inRequest.Mask(request.Model)
	if request.Body != body || s.secrets.HasMaskedText() {
		h.Remarks = append(slices.Clip(h.Remarks), "the request's text held a credential, which is overwritten with *")
	}
	inReply := s.secrets.InReply(false)
	h.Note = inReply.Mask(s.secrets.Link(h.Note))
	h.Marks = slices.Clone(h.Marks)
	for i, mark := range h.Marks {
		h.Marks[i].Note = inReply.Mask(s.secrets.Link(mark.Note))
	}
	s.original.Header = h
	s.startMasking(false)
	s.next.Begin(h)
}

func (s *credentialRemover) Respond(r Response) {
	isError := isErrorStatus(r.Status)
	inReply, inRequest := s.secrets.InReply(isError), s.secrets.InRequest()
	r.Headers = mapHeaders(r.Headers, func(name, value string) string {
		switch {
		case name == "location":
			return inReply.Mask(SafeURL(value))
		case secrets.NamesCredential(name):
			return secrets.Removed
		case isKeptHeader(name): // A request id often repeats one of the app's headers, which is then no secret.
			return inRequest.Mask(value)
		}
		return inReply.Mask(s.secrets.Link(value))
	})
	s.original.Response = &r
	s.startMasking(isError)
	s.next.Respond(r)
}

func (s *credentialRemover) startMasking(isError bool) {
	if isError || !s.secrets.InReply(false).IsEmpty() {
		s.masker = secrets.NewMasker(&s.secrets, isError)
	}
}

// Read holds a read back only while it may hold the start of a secret.
func (s *credentialRemover) Read(r Read) {
	if stream, ok := s.next.(*Stream); ok && stream.DiscardBytes && s.masker == nil {
		s.next.Read(r) // Nobody will open this stream, and keeping its reads here would undo the saving.
		return
	}
	if s.masker == nil && !s.mayShowNewSecret(r) {
		s.original.Reads, s.passed = append(s.original.Reads, r), s.passed+1
		s.next.Read(r)
		return
	}
	if s.masker == nil {
		s.masker = secrets.NewMasker(&s.secrets, false)
		for _, earlier := range s.original.Reads {
			s.feed(earlier)
			s.masker.Skip()
		}
	}
	if r.Item != nil {
		item := *r.Item
		item.Name = s.secrets.InRequest().Mask(item.Name)
		r.Item = &item
	}
	s.original.Reads = append(s.original.Reads, r)
	s.feed(r)
	s.passFinalReads()
}

func (s *credentialRemover) mayShowNewSecret(r Read) bool {
	text := s.lastBytes + r.Data
	s.lastBytes = text[max(0, len(text)-secrets.LongestHint):]
	return secrets.MayShowNewSecret(text) || r.Item != nil && secrets.MayShowNewSecret(r.Item.Kind+r.Item.Name)
}

func (s *credentialRemover) feed(r Read) {
	switch s.original.Header.Unit {
	case UnitBytes:
		s.masker.Feed(r.Data)
	case UnitEvent:
		s.masker.FeedText(channelOf(r.item().Kind), r.Data)
	default:
		s.masker.FeedMessage(r.item().Name, r.Data)
	}
}

// passFinalReads passes on the reads whose masking no later read can change.
func (s *credentialRemover) passFinalReads() {
	for ; s.passed < len(s.original.Reads); s.passed++ {
		read := s.original.Reads[s.passed]
		masked, isFinal := s.masker.Take(len(read.Data))
		if !isFinal {
			return
		}
		if string(masked) != read.Data {
			if read.Data = string(masked); s.changed == nil {
				s.changed = map[int]string{}
			}
			s.changed[s.passed] = read.Data
		}
		s.next.Read(read)
	}
}

func (s *credentialRemover) End(e End) {
	if s.masker != nil {
		s.masker.Close()
		s.passFinalReads()
	}
	isError := s.original.Response == nil || isErrorStatus(s.original.Response.Status)
	e.Detail = s.secrets.InReply(isError).Mask(e.Detail)
	if s.changed != nil {
		s.original.End = new(e)
		masked := s.original
		masked.Reads = slices.Clone(masked.Reads)
		for i, data := range s.changed {
			masked.Reads[i].Data = data
		}
		e.Masking = maskingBetween(s.original, masked)
	}
	s.next.End(e)
}

func mapHeaders(headers map[string]string, clean func(name, value string) string) map[string]string {
	if headers == nil {
		return nil
	}
	cleaned := make(map[string]string, len(headers))
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		cleaned[strings.ToLower(name)] = clean(strings.ToLower(name), headers[name])
	}
	return cleaned
}
