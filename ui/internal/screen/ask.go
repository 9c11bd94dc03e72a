package screen

import (
	"context"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/panel"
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
	endpoint, model := asker.endpoint, asker.model
	const longest = 200
	a.Inspect([]Source{{
		Name: "ask", Caption: "› " + panel.Shorten(prompt, longest), isPrompt: true,
		Feed: func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error {
			call := call
			call.Started = started
			return asker.Send(ctx, endpoint, model, call, stream)
		},
	}}, 0)
}
