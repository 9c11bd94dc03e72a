package screen

import (
	"context"
	"errors"
	"slices"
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
}

// askState is what the App remembers between one request and the next.
type askState struct {
	lastPrompt sentPrompt // as last typed or picked
}

// A sentPrompt is all that it takes to send a request again.
type sentPrompt struct {
	text, endpoint, model string
	call                  client.Call
}

// Ask sends a call, and shows the reply. prompt is the text that the start page offers for editing afterwards.
func (a *App) Ask(call client.Call, prompt string) {
	a.lastPrompt.call, a.lastPrompt.text = call, prompt
	a.showTabs([]*tab{a.send("ask", a.lastPrompt)}, 0)
}

// send starts a request, and returns the tab that shows its reply.
func (a *App) send(name string, prompt sentPrompt) *tab {
	const longestCaption = 200
	fill := func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error {
		call := prompt.call
		call.Started = started
		return a.config.Asker.Send(ctx, prompt.endpoint, prompt.model, call, stream)
	}
	t := a.startFeed(name, "› "+format.Shorten(prompt.text, longestCaption), fill)
	t.feed.prompt = &prompt
	return t
}

// prompt is nil unless the tab shows the reply to a prompt that was sent from the screen.
func (t *tab) prompt() *sentPrompt {
	if t.feed == nil {
		return nil
	}
	return t.feed.prompt
}

func (in *inspector) askAgain() {
	if t := in.tab(); t.prompt() != nil {
		in.addTabs([]*tab{in.app.send(t.name, *t.prompt())}, 0)
	}
}

// askAsBrowser sends the current tab's request again with a browser's Accept-Encoding, and then compares the two.
// If that request asked for compression itself, the new one asks for none, so that there is a difference to see.
func (in *inspector) askAsBrowser() {
	original := in.tab()
	switch {
	case original.prompt() == nil:
		in.app.notice = theme.Warn.Paint("This stream was not sent from here. Use: tokbeat ask --from FILE --browser")
		return
	case original.feed.isRunning():
		in.app.notice = theme.Warn.Paint("Wait for this reply to end, or press x to cancel it.")
		return
	}
	name, prompt := "as a browser", *original.prompt()
	prompt.call.AcceptEncoding = client.BrowserEncodings
	if asked := original.stream.Trace().Header.Request.Headers["accept-encoding"]; asked != "" && asked != "identity" {
		name, prompt.call.AcceptEncoding = "uncompressed", "identity"
	}
	variant := in.app.send(name, prompt)
	variant.feed.compareWith = original
	in.addTabs([]*tab{variant}, 0)
}

// handleFailedStart deals with a feed that ended before its stream began. If it was to send a prompt, its tab goes,
// and the user is taken back to the start page to correct the request or to pick a model.
func (in *inspector) handleFailedStart(t *tab, err error) {
	if t.err = err; t.prompt() == nil {
		return
	}
	in.tabs = slices.Delete(in.tabs, in.current, in.current+1)
	in.current, in.previous = max(0, len(in.tabs)-1), 0
	if in.app.pages = nil; len(in.tabs) > 0 {
		in.app.push(in)
	}
	in.app.Start()
	if choice, ok := errors.AsType[*client.ModelChoiceError](err); ok {
		in.app.push(newModelPicker(in.app, choice.Models))
	} else {
		in.app.warn(err)
	}
}

// titleOf names a tab in the title bar and in a comparison.
func (in *inspector) titleOf(t *tab) string { return t.name }
