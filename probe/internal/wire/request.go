package wire

import "github.com/tidwall/sjson"

// A Prompt is a request before it is put in any dialect.
type Prompt struct {
	Model, System, Text string
	Reasoning           bool // ask the model to reason, and to send what it can of that

	Path    string // of the endpoint, for a dialect that has several
	Flavour Flavour
}

// withoutRoles is the prompt for an API that takes one text.
func (p Prompt) withoutRoles() string {
	if p.System == "" {
		return p.Text
	}
	return p.System + "\n\n" + p.Text
}

// Flavour is how one provider's requests depart from OpenAI's. Dialects of other vendors ignore it.
type Flavour struct {
	LimitField    string // instead of max_tokens
	Reasoning     string // a JSON object that asks for reasoning, instead of reasoning_effort
	NoReasoning   string // one that switches it off, likewise
	NoUsageOption bool   // leave stream_options out
}

// A requestBody is a JSON object under construction. Its methods take sjson paths, and return the changed object.
type requestBody string

// text sets a string, unless it is empty.
func (b requestBody) text(path, value string) requestBody {
	if value == "" {
		return b
	}
	changed, _ := sjson.Set(string(b), path, value) // fails only for a bad path, and ours are constants
	return requestBody(changed)
}

// raw sets a value that is JSON already.
func (b requestBody) raw(path, json string) requestBody {
	changed, _ := sjson.SetRaw(string(b), path, json)
	return requestBody(changed)
}

func (b requestBody) rawIf(wanted bool, path, json string) requestBody {
	if !wanted {
		return b
	}
	return b.raw(path, json)
}

// messages adds to the list of roles and contents that most dialects share. An empty system prompt is left out.
func (b requestBody) messages(system, user string) requestBody {
	if system != "" {
		b = b.raw("messages.-1", string(requestBody(`{"role":"system"}`).text("content", system)))
	}
	return b.raw("messages.-1", string(requestBody(`{"role":"user","content":""}`).text("content", user)))
}

// lastMessageText are the PromptFields of a request with a list of messages. A content is a string or a list of parts.
var lastMessageText = []string{"messages.@reverse.0.content", "messages.@reverse.0.content.0.text"}
