package screen

import (
	"context"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

// An Asker sends the prompts that are typed on the screen.
type Asker struct {
	// Default names the endpoint of the flags or the environment, if there is one.
	Default string
	// Send feeds a reply to stream. An endpoint or a model that is "" is left to the flags.
	Send func(ctx context.Context, endpoint, model string, call client.Call, stream *probe.Stream) error

	prompt, endpoint, model string // as last typed or picked
	call                    client.Call
}

// Ask sends a call, and shows the reply. prompt is what editing starts from.
func (a *App) Ask(call client.Call, prompt string) {
	asker := &a.config.Asker
	asker.call, asker.prompt = call, prompt
	sent := sentPrompt{text: prompt, endpoint: asker.endpoint, model: asker.model, call: call}
	a.Inspect([]Source{asker.source("ask", sent)}, 0)
}

// A sentPrompt is all that it takes to send a request again.
type sentPrompt struct {
	text, endpoint, model string
	call                  client.Call
}

func (asker *Asker) source(name string, sent sentPrompt) Source {
	const longest = 200
	return Source{
		Name: name, Caption: "› " + format.Shorten(sent.text, longest), prompt: &sent,
		Feed: func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error {
			call := sent.call
			call.Started = started
			return asker.Send(ctx, sent.endpoint, sent.model, call, stream)
		},
	}
}

// askAsBrowser sends the current run's request again with a browser's Accept-Encoding, and then compares the two.
// If that run asked for compression itself, the new one asks for none, so that there is a difference to see.
func (in *inspector) askAsBrowser() {
	r := in.run()
	switch {
	case r.prompt == nil:
		in.app.notice = theme.Warn.Paint("This stream was not sent from here. Use: tokbeat ask --from FILE --browser")
		return
	case r.outcome != nil:
		in.app.notice = theme.Warn.Paint("Wait for this reply to end, or press x to cancel it.")
		return
	}
	name, sent := "as a browser", *r.prompt
	sent.call.AcceptEncoding = client.BrowserEncodings
	if asked := r.stream.Trace().Header.Request.Headers["accept-encoding"]; asked != "" && asked != "identity" {
		name, sent.call.AcceptEncoding = "uncompressed", "identity"
	}
	in.add([]Source{in.app.config.Asker.source(name, sent)}, 0)
	in.run().compareWith = r
}

func isCompressible(report *probe.Report) bool {
	_, found := report.Finding("compressible")
	return found
}
