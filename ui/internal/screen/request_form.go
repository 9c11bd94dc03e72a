package screen

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"tokbeat/probe/client"
)

// defaultMaxTokens ends a reply from a model that never stops, and leaves room for the least budget that Claude takes
// for reasoning.
const defaultMaxTokens = 2048

// keyVariable holds a key that the flags would send to any host.
const keyVariable = "TOKBEAT_API_KEY"

// removedMark is what a body has in place of a key that is not sent.
const removedMark = "REMOVED"

// The choices of reasoning, and of counts.
const (
	reasoningDefault, reasoningOn, reasoningOff = 0, 1, 2
	countsEstimated, countsExact                = 0, 1
)

var (
	reasoningChoices = []string{reasoningDefault: "default", reasoningOn: "on", reasoningOff: "off"}
	countChoices     = []string{countsEstimated: "estimated", countsExact: "exact"}
)

func reasoningChoice(o client.Options) int {
	switch {
	case o.Reasoning:
		return reasoningOn
	case o.NoReasoning:
		return reasoningOff
	}
	return reasoningDefault
}

func countChoice(o client.Options) int {
	if o.ExactCounts {
		return countsExact
	}
	return countsEstimated
}

// A requestForm is the flags' options, with the most used of them open to editing. It lasts from one run to the next.
type requestForm struct {
	flags client.Options

	prompt, system                       *areaField
	endpoint, provider, model, maxTokens *lineField
	reasoning, counts                    *choiceField
	headers                              *headerField

	flagsOwner     originOwner // of the key that the flags or the environment name, and of any in --body
	urlOwner       originOwner // of urlCredentials
	urlCredentials string      // those in the endpoint field
}

func newRequestForm(flags client.Options, prompt string) *requestForm {
	if flags.Getenv == nil {
		flags.Getenv = func(string) string { return "" }
	}
	limit, owner := "", originOwner(flags.Origin())
	if flags.MaxTokens > 0 {
		limit = strconv.Itoa(flags.MaxTokens)
	}
	f := &requestForm{
		flags: flags, flagsOwner: owner, urlOwner: owner,
		prompt:    newAreaField("Type a prompt, and press enter", prompt),
		system:    newAreaField("none", flags.System),
		endpoint:  newLineField("", flags.URL),
		provider:  newLineField("none", flags.Provider),
		model:     newLineField("the server's only one, or pick from its list", flags.Model),
		maxTokens: newLineField("no limit", limit),
		reasoning: &choiceField{reasoningChoices, reasoningChoice(flags)},
		counts:    &choiceField{countChoices, countChoice(flags)},
		headers:   newHeaderField(flags.Headers, owner),
	}
	f.endpoint.mask = maskURL
	_, f.urlCredentials = splitCredentials(flags.URL)
	f.refresh()
	return f
}

// refresh brings what follows from the endpoint and the provider up to date. It must be called after each edit.
func (f *requestForm) refresh() {
	if _, credentials := splitCredentials(f.endpoint.text()); credentials != f.urlCredentials && f.origin() != "" {
		f.urlCredentials, f.urlOwner = credentials, "" // They are typed anew, for whichever host comes with them.
	} else if f.endpoint.text() == "" {
		f.urlCredentials = ""
	}
	f.headers.origin = f.origin()
	fallback := client.Options{Provider: f.provider.text(), Getenv: f.flags.Getenv}.Origin()
	f.endpoint.input.Placeholder = cmp.Or(strings.TrimSuffix(fallback, ":443"), "such as http://localhost:8080")
}

func (f *requestForm) origin() string {
	return client.Options{Provider: f.provider.text(), URL: f.endpoint.text(), Getenv: f.flags.Getenv}.Origin()
}

var errMaxTokens = errors.New("max tokens must be a whole number above 0, or empty for no limit")

// options returns what the fields ask for, and names the credentials that it leaves out because they are another
// host's. Only the token limit is checked here, since client.New checks the rest as it does for flags.
func (f *requestForm) options() (o client.Options, withheld []string, err error) {
	o, withheld = f.flagsFor(f.origin())
	if o.URL = f.endpoint.text(); f.urlCredentials != "" && !f.urlOwner.allows(f.origin()) {
		o.URL, _ = splitCredentials(o.URL)
		withheld = append(withheld, "the URL's credentials")
	}
	if o.Provider = f.provider.text(); o.Provider != "" && o.Provider != f.flags.Provider {
		o.Dialect, o.ExactURL = "", false // Those flags would override the preset that the user has just picked.
	}
	o.Model, o.System, o.ExactCounts = f.model.text(), f.system.text(), f.counts.chosen == countsExact
	o.Reasoning, o.NoReasoning = f.reasoning.chosen == reasoningOn, f.reasoning.chosen == reasoningOff
	headers, withheldHeaders := f.headers.lines()
	o.Headers, o.MaxTokens = headers, 0
	if limit := f.maxTokens.text(); limit != "" {
		if o.MaxTokens, err = strconv.Atoi(limit); err != nil || o.MaxTokens < 1 || o.MaxTokens > math.MaxInt32 {
			err = errMaxTokens
		}
	}
	return o, append(withheld, withheldHeaders...), err
}

// flagsFor returns the flags' options with only those credentials that may go to an origin, and names the others.
func (f *requestForm) flagsFor(origin string) (o client.Options, withheld []string) {
	home, anonymous := f.flags.Origin(), f.flags.WithoutCredentials()
	switch {
	case !f.flagsOwner.allows(origin):
		o = anonymous
	case home == "": // A key that merely lies in the environment goes to no host that only the screen has named.
		o = anonymous
		o.KeyVariable, o.Body = f.flags.KeyVariable, f.flags.Body
	default:
		return f.flags, nil
	}
	switch {
	case o.KeyVariable != f.flags.KeyVariable:
		withheld = []string{"the key of --api-key-env"}
	case o.KeyVariable == "" && o.Getenv(keyVariable) != "":
		withheld = []string{keyVariable}
	}
	if strings.Count(o.Body, removedMark) > strings.Count(f.flags.Body, removedMark) {
		withheld = append(withheld, "a key in --body")
	}
	return o, withheld
}

// markSent ties each credential that had no origin yet to the one that it is now sent to.
func (f *requestForm) markSent() {
	origin := f.origin()
	f.flagsOwner.claim(origin)
	f.urlOwner.claim(origin)
	for i := range f.headers.headers {
		f.headers.headers[i].owner.claim(origin)
	}
}
