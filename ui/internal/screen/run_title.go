package screen

import (
	"cmp"

	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
)

// titleOf names a tab in the title bar and in a comparison.
// A reply to a prompt is named by the settings in which the inspector's requests differ.
func (in *inspector) titleOf(t *tab) string {
	if t.prompt() == nil {
		return t.name
	}
	var runs []format.Traits
	own := 0
	for _, other := range in.tabs {
		if other == t {
			own = len(runs)
		}
		if other.prompt() != nil {
			run := other.prompt().traits()
			// The model may have been taken from the server's list.
			run.Model = cmp.Or(other.events.Report.Request.Model, run.Model)
			runs = append(runs, run)
		}
	}
	return cmp.Or(format.List(format.Distinguish(runs, own)...), t.name)
}

// traits are taken from the options and not from the stream, so that a run has its title before it has been sent.
func (p sentPrompt) traits() format.Traits {
	options, encoding := p.options, cmp.Or(p.options.Recorded["accept-encoding"], "identity")
	if options.Browser {
		encoding = client.BrowserEncodings
	}
	return format.Traits{
		Reasoning:  reasoningChoices[reasoningChoice(options)],
		Counts:     countChoices[countChoice(options)] + " counts",
		Encoding:   format.EncodingTrait(cmp.Or(p.call.AcceptEncoding, encoding)),
		TokenLimit: format.TokenLimitTrait(options.MaxTokens),
		Address:    format.AddressTrait(options.URL),
		Provider:   options.Provider, Model: options.Model,
		System: options.System, Prompt: p.text, Headers: options.Headers,
	}
}
