package wire

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// dialects is in the order of detection, so a dialect comes before any other that would also accept its events.
var dialects = []*Dialect{
	&openAICompletions,
	&openAIChat,
	&openAIRealtime,
	&openAIResponses,
	&anthropic,
	&gemini,
	&ollama,
	&bedrock,
	&cohere,
	&llamaCpp,
	&tgi,
	&sglang,
	&geminiInteractions,
	&aiSDK,
	&agUI,
	&workersAI,
}

// DefaultDialect names the dialect to speak when neither the user, the URL nor the provider says which.
const DefaultDialect = "openai-chat"

// A Dialect is one vendor's way of asking for a stream and of sending it.
// It needs Name, recognises and decode, and redaction for its text to be found in a redacted recording. To be spoken as
// well as read, it needs Path, Suffixes, LimitField and Body. The other fields may be left out.
type Dialect struct {
	Name string // as in --dialect, in recordings and in reports

	// Where requests go.

	Base     string   // the API's version prefix, such as "/v1", which is added to a URL that lacks it
	Path     string   // the endpoint under Base; {model} stands for the model
	Suffixes []string // the endings by which a URL's path is known as this dialect's endpoint
	// TakesAnyBase says that Base is added only to a bare host, because the vendor's SDK takes any path as the root.
	TakesAnyBase bool
	// CompatibleBase is the path under which the vendor's own server speaks DefaultDialect instead.
	CompatibleBase string
	// foreignPath matches the other paths that take this dialect's requests, which show nothing of the API's root.
	foreignPath *regexp.Regexp
	// modelInPath matches the paths that name a model. Its first group is the model.
	modelInPath *regexp.Regexp

	// What requests hold.

	Body       func(Prompt) string // builds the JSON of a request
	LimitField string              // where a request holds its most output tokens, as an sjson path
	// LimitFieldVaries says that a Flavour's LimitField replaces the one above.
	LimitFieldVaries bool
	PromptFields     []string // where a request may hold the user's last text, as gjson paths
	historyField     string   // the top-level field that holds the conversation so far
	NoReasoning      string   // a JSON merge patch that switches reasoning off; "" if the API has no one way to

	KeyHeader    string            // the header that takes the API key; "" for a bearer token
	Headers      map[string]string // sent with every request
	plainHeaders []string          // headers, in lower case, that hold no credential and so are recorded in full
	// Platform is how a cloud that resells the vendor's models departs from the vendor's requests.
	Platform *Platform

	// The list of models.

	ModelsPath  string // under Base; "" if the API lists no models
	ModelsField string // a gjson path to the names in that list
	ModelsNext  string // a gjson path to the token for the list's next page; "" if it has one page
	ModelsParam string // the URL parameter that takes that token

	// OpenTelemetry's gen_ai.operation.name and gen_ai.provider.name, if they are not "chat" and Name.
	Operation, Provider string

	// How replies are read. In both functions, name is the SSE event name or the binary frame's event type, if any.

	// recognises reports whether an event is in this dialect. It is asked of each event until one has had text.
	recognises func(name string, event gjson.Result) bool
	// extends is a dialect whose events this one also has, so that they do not show the stream to be in that one.
	extends *Dialect
	// repliesAsEvent says that an ordinary reply has the form of a stream's last event, so only its framing shows it.
	repliesAsEvent bool
	// decode fills in m from an event that is a JSON object, and notes in d.Facts what it says of the whole reply.
	// The Decoder sets the Kind of an event with text, and finds errors and pings among those that are left Unknown.
	decode func(d *Decoder, name string, event gjson.Result, m *Decoded)

	// firstEvents and lastEvents pick out the events that open and close a stream, where a log of several is split.
	// A last event may still be followed by a marker such as [DONE], so it does not imply Facts.Terminated.
	firstEvents, lastEvents []marker
	redaction               redactionRules
}

// A Platform is a cloud that serves a dialect under a path of its own, and wants the requests changed.
type Platform struct {
	Suffix    string // the ending of its paths
	KeyHeader string // replaces the dialect's
	Patch     string // a JSON merge patch for the request's body
}

// Names lists the dialects.
func Names() (names []string) {
	for _, dialect := range dialects {
		names = append(names, dialect.Name)
	}
	return names
}

// CanBeSpoken reports whether tokbeat can make a request in the dialect, as well as read the reply.
func (d *Dialect) CanBeSpoken() bool { return d.Body != nil }

// Named returns the dialect of that name, or an error that lists the choices.
func Named(name string) (*Dialect, error) {
	for _, dialect := range dialects {
		if dialect.Name == name {
			return dialect, nil
		}
	}
	return nil, fmt.Errorf("unknown dialect %q: choose from %s", name, strings.Join(Names(), ", "))
}

// IsPlainHeader reports whether a request header, in lower case, is one of a dialect's that holds no credential.
func IsPlainHeader(name string) bool {
	return slices.ContainsFunc(dialects, func(dialect *Dialect) bool {
		return slices.Contains(dialect.plainHeaders, name)
	})
}

// IsHistoryField reports whether any dialect's requests hold the conversation in a field of this name.
func IsHistoryField(name string) bool {
	return name != "" && slices.ContainsFunc(dialects, func(dialect *Dialect) bool {
		return dialect.historyField == name
	})
}

// detect returns the first dialect that recognises an event, or nil.
func detect(name string, event gjson.Result) *Dialect {
	if !event.IsObject() {
		return nil
	}
	for _, dialect := range dialects {
		if dialect.recognises(name, event) {
			return dialect
		}
	}
	return nil
}
