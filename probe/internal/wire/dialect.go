package wire

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A Dialect is one vendor's way of asking for a stream and of sending it.
type Dialect struct {
	Name string

	Base     string   // the API's version prefix, added to a bare host
	Path     string   // the endpoint under Base; {model} stands for the model
	Suffixes []string // endings by which a URL is known as this dialect's endpoint

	KeyHeader string            // "" for a bearer token
	Headers   map[string]string // sent with every request

	ModelsPath  string // under Base; "" if the API lists no models
	ModelsField string // a gjson path to the names in that list
	ModelsNext  string // a gjson path to the token for the list's next page; "" if it has one page
	ModelsParam string // the URL parameter that takes that token

	LimitField   string   // where a request holds its most output tokens
	PromptFields []string // where a request holds the user's text, for gjson

	// Body builds the request.
	Body func(Prompt) string

	firstEvents, lastEvents []marker // the events at which a log of several streams is split

	recognises func(name string, event gjson.Result) bool
	decode     func(d *Decoder, name string, event gjson.Result, m *Message)
}

// Dialects is in the order of detection: the more particular shape comes first.
var Dialects = []*Dialect{
	&openAICompletions, &openAIChat, &openAIResponses, &anthropic, &gemini, &ollama, &bedrock, &cohere,
}

// Names lists the dialects.
func Names() []string {
	names := make([]string, len(Dialects))
	for i, dialect := range Dialects {
		names[i] = dialect.Name
	}
	return names
}

// Named finds a dialect.
func Named(name string) (*Dialect, error) {
	for _, dialect := range Dialects {
		if dialect.Name == name {
			return dialect, nil
		}
	}
	return nil, fmt.Errorf("unknown dialect %q: choose from %s", name, strings.Join(Names(), ", "))
}

// ForPath returns the dialect whose endpoint a URL path names and the ending that shows it, or nil.
func ForPath(path string) (dialect *Dialect, suffix string) {
	for _, candidate := range Dialects {
		for _, ending := range candidate.Suffixes {
			if strings.HasSuffix(path, ending) && len(ending) > len(suffix) {
				dialect, suffix = candidate, ending
			}
		}
	}
	return dialect, suffix
}

func detect(name string, event gjson.Result) *Dialect {
	for _, dialect := range Dialects {
		if dialect.recognises(name, event) {
			return dialect
		}
	}
	return nil
}

// A Prompt is a request before it is put in any dialect.
type Prompt struct {
	Model, System, Text string
	Reasoning           bool

	Path    string // of the endpoint, for a dialect that has several
	Flavour Flavour
}

// Flavour is how one vendor's openai-chat requests depart from the usual.
type Flavour struct {
	LimitField    string // instead of max_tokens
	Reasoning     string // a JSON object that asks for reasoning, instead of reasoning_effort
	NoUsageOption bool   // leave stream_options out
}

// document is a JSON object under construction.
type document string

func (d document) text(path, value string) document {
	if value == "" {
		return d
	}
	out, _ := sjson.Set(string(d), path, value) // fails only for a bad path, and ours are constants
	return document(out)
}

func (d document) raw(path, json string) document {
	out, _ := sjson.SetRaw(string(d), path, json)
	return document(out)
}

func (d document) rawIf(wanted bool, path, json string) document {
	if !wanted {
		return d
	}
	return d.raw(path, json)
}

// messages adds the role-and-content list that most dialects share.
func (d document) messages(system, user string) document {
	if system != "" {
		d = d.raw("messages.-1", string(document(`{"role":"system"}`).text("content", system)))
	}
	return d.raw("messages.-1", string(document(`{"role":"user","content":""}`).text("content", user)))
}
