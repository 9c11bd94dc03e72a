package screen

import (
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/history"
)

// historyEntries is what to remember of a request: an endpoint only if it answered, and a model only if it was
// accepted. The trace's request has had its credentials overwritten, so a text that differs there held one.
func historyEntries(sent sentPrompt, trace probe.Trace) (entries []history.Entry) {
	const firstErrorStatus = 300
	request := trace.Header.Request
	if strings.HasSuffix(client.PromptOf(request), sent.text) { // A completion's prompt follows the system prompt.
		entries = append(entries, history.Entry{Kind: history.Prompt, Text: sent.text})
	}
	if trace.Response == nil {
		return entries
	}
	if address, _ := splitCredentials(sent.options.URL); !strings.Contains(request.URL, "**") {
		provider := sent.options.Provider
		entries = append(entries, history.Entry{Kind: history.Endpoint, Text: address, Provider: provider})
	}
	if trace.Response.Status < firstErrorStatus {
		origin := sent.options.Origin()
		entries = append(entries, history.Entry{Kind: history.Model, Text: request.Model, Origin: origin})
	}
	return entries
}

// offersFor returns the values that can be picked for one of the form's fields, the likeliest first.
func (f *requestForm) offersFor(target field, recent []history.Entry) (offers []choice) {
	if target == f.provider {
		for _, name := range client.Providers() {
			address := strings.TrimSuffix(client.Options{Provider: name}.Origin(), ":443")
			offers = append(offers, choice{name, address, func() { f.provider.setText(name) }})
		}
	}
	origin := f.origin()
	for _, e := range recent {
		switch {
		case e.Kind == history.Prompt && target == f.prompt:
			offers = append(offers, choice{e.Text, "", func() { f.prompt.setText(e.Text) }})
		case e.Kind == history.Endpoint && target == f.endpoint:
			offers = append(offers, choice{e.Text, e.Provider, func() {
				f.endpoint.setText(e.Text)
				f.provider.setText(e.Provider)
			}})
		case e.Kind == history.Model && target == f.model && (origin == "" || e.Origin == origin):
			offers = append(offers, choice{e.Text, e.Origin, func() { f.model.setText(e.Text) }})
		}
	}
	return offers
}

// firstCompletion returns the first choice whose name is longer than a text and begins with it.
func firstCompletion(text string, choices []choice) (_ choice, found bool) {
	i := slices.IndexFunc(choices, func(c choice) bool { return c.name != text && strings.HasPrefix(c.name, text) })
	if text == "" || i < 0 {
		return choice{}, false
	}
	return choices[i], true
}
