package screen

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
)

// titleOf names a tab in the title bar and in a comparison.
// A reply to a prompt is named by the settings in which the inspector's requests differ.
func (in *inspector) titleOf(t *tab) string {
	if t.prompt() == nil {
		return t.name
	}
	var runs []sentPrompt
	own := 0
	for _, other := range in.tabs {
		if other == t {
			own = len(runs)
		}
		if other.prompt() != nil {
			run := *other.prompt()
			// The model may have been taken from the server's list.
			run.options.Model = cmp.Or(other.events.Report.Request.Model, run.options.Model)
			runs = append(runs, run)
		}
	}
	return cmp.Or(runTitle(runs, own), t.name)
}

// A setting is something in which two requests may differ.
type setting struct {
	value func(sentPrompt) string
	// label words a value for a title, given all the values that the runs have. If it is nil, the value is the label.
	label func(value string, all []string) string
}

// settings are in the order of a title, which ends with the long ones since its end may be cut off.
var settings = []setting{
	{value: func(p sentPrompt) string { return "reasoning " + reasoningChoices[reasoningChoice(p.options)] }},
	{value: func(p sentPrompt) string { return countChoices[countChoice(p.options)] + " counts" }},
	{value: func(p sentPrompt) string {
		names := map[string]string{client.BrowserEncodings: "as a browser", "identity": "uncompressed"}
		return names[p.call.AcceptEncoding]
	}},
	{value: func(p sentPrompt) string {
		if p.options.MaxTokens == 0 {
			return "no token limit"
		}
		return fmt.Sprintf("max %d tokens", p.options.MaxTokens)
	}},
	{value: func(p sentPrompt) string { return p.options.Provider }},
	{value: func(p sentPrompt) string {
		if address, err := client.ParseURL(p.options.URL); err == nil {
			return address.Host + strings.TrimRight(address.Path, "/")
		}
		return ""
	}},
	{value: func(p sentPrompt) string { return p.options.Model }, label: modelLabel},
	{value: func(p sentPrompt) string { return p.options.System }, label: textLabel("system ", "no system prompt")},
	{value: func(p sentPrompt) string { return p.text }, label: textLabel("", "")},
}

// runTitle lists the settings of runs[own] that are not the same in all the runs. It is "" if there are none.
func runTitle(runs []sentPrompt, own int) string {
	var labels []string
	for _, s := range slices.Concat(settings, headerSettings(runs)) {
		var all []string
		for _, run := range runs {
			if value := s.value(run); !slices.Contains(all, value) {
				all = append(all, value)
			}
		}
		switch {
		case len(all) < 2:
		case s.label == nil:
			labels = append(labels, s.value(runs[own]))
		default:
			labels = append(labels, s.label(s.value(runs[own]), all))
		}
	}
	return format.List(labels...)
}

// modelLabel does not take a model that is not known yet for another model.
func modelLabel(model string, all []string) string {
	if len(all) == 2 && slices.Contains(all, "") {
		return ""
	}
	return model
}

// textLabel quotes a text from the first word at which it departs from the text that is most like it.
func textLabel(prefix, ifEmpty string) func(string, []string) string {
	const longestQuote = 24
	return func(text string, all []string) string {
		if text == "" {
			return ifEmpty
		}
		shared := 0
		for _, other := range all {
			if other != text {
				shared = max(shared, sharedPrefix(text, other))
			}
		}
		if start := strings.LastIndexAny(text[:shared], " \n") + 1; start > 0 && len(text) > longestQuote {
			text = "…" + text[start:]
		}
		return prefix + "“" + format.Shorten(text, longestQuote) + "”"
	}
}

func sharedPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// headerSettings has a setting for each header that some run sends. A value that could be a key is only numbered.
func headerSettings(runs []sentPrompt) (headers []setting) {
	var names []string
	for _, run := range runs {
		for _, line := range run.options.Headers {
			if name := headerName(line); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		value := func(p sentPrompt) string {
			isAnother := func(line string) bool { return headerName(line) != name }
			return strings.Join(slices.DeleteFunc(slices.Clone(p.options.Headers), isAnother), ", ")
		}
		headers = append(headers, setting{value, func(line string, all []string) string {
			given := slices.DeleteFunc(slices.Clone(all), func(other string) bool { return other == "" })
			switch {
			case line == "":
				return "no " + name
			case probe.IsPlainHeader(name):
				return line
			case len(given) == 1:
				return "with " + name
			}
			return fmt.Sprintf("%s #%d", name, slices.Index(given, line)+1)
		}})
	}
	return headers
}

func headerName(line string) string {
	name, _, _ := strings.Cut(line, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name))
}
