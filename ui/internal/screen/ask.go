package screen

import (
	"context"
	"errors"
	"slices"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/history"
	"tokbeat/ui/internal/theme"
)

// An Asker sends the prompts that are typed on the screen.
type Asker struct {
	// Options are those of the flags. The start page begins with them.
	Options client.Options
	// Send feeds a reply to stream. It fails only if no request was made.
	Send    func(ctx context.Context, options client.Options, call client.Call, stream *probe.Stream) error
	History *history.File // may be nil
}

// askState is what the App remembers between one request and the next.
type askState struct {
	form *requestForm // nil until the start page is shown

	hasAsked  bool // a prompt came from the command line
	askedText string
}

// A sentPrompt is all that it takes to send a request again.
type sentPrompt struct {
	text    string
	options client.Options
	call    client.Call
	isTyped bool // it comes from the start page, and so goes into the history
}

// Ask sends a call with the flags' options, and shows the reply.
// prompt is the text that the start page offers for editing afterwards.
func (a *App) Ask(call client.Call, prompt string) {
	a.hasAsked, a.askedText = true, prompt
	a.ask(sentPrompt{text: prompt, options: a.config.Asker.Options, call: call})
}

func (a *App) ask(prompt sentPrompt) { a.showTabs([]*tab{a.send(prompt)}, 0) }

// send starts a request, and returns the tab that shows its reply.
func (a *App) send(prompt sentPrompt) *tab {
	const longestCaption = 200
	fill := func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error {
		call := prompt.call
		call.Started = started
		if err := a.config.Asker.Send(ctx, prompt.options, call, stream); err != nil || !prompt.isTyped {
			return err
		}
		// The file is written once the reply has ended, so that the disk cannot disturb its times.
		return a.config.Asker.History.Add(historyEntries(prompt, stream.Trace())...)
	}
	t := a.startFeed("ask", "› "+format.Shorten(prompt.text, longestCaption), fill)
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
		in.addTabs([]*tab{in.app.send(*t.prompt())}, 0)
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
	prompt := *original.prompt()
	prompt.call.AcceptEncoding = client.BrowserEncodings
	if asked := original.stream.Trace().Header.Request.Headers["accept-encoding"]; asked != "" && asked != "identity" {
		prompt.call.AcceptEncoding = "identity"
	}
	variant := in.app.send(prompt)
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
		in.switchTo(in.current) // A collection or a load run has a page of its own.
	}
	in.app.Start()
	if several, ok := errors.AsType[*client.ModelChoiceError](err); ok {
		in.app.pickModel(several.Models, *t.prompt())
	} else {
		in.app.warn(err)
	}
}

// pickModel asks which of the server's models to use, and sends the prompt again to that one.
func (a *App) pickModel(models []string, prompt sentPrompt) {
	choices := make([]choice, len(models))
	for i, model := range models {
		choices[i] = choice{name: model, pick: func() {
			a.form.model.setText(model)
			prompt.options.Model = model
			a.ask(prompt)
		}}
	}
	a.pushMenu("The server has several models. Which one?", "send", choices)
}
