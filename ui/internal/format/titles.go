package format

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/ui/internal/theme"
)

// SideTitles names the two sides of a comparison by what sets them apart. The titles always differ, hold no
// credential, and are safe for a terminal. It reads both requests, which is too slow to do for every frame.
func SideTitles(names [2]string, a, b *probe.Report) (titles [2]string) {
	const longestKeptName = 20
	traits := []Traits{TraitsOf(a), TraitsOf(b)}
	if a.Trace.Header.Request.Headers["user-agent"] != b.Trace.Header.Request.Headers["user-agent"] {
		traits[0].Headers, traits[1].Headers = nil, nil // Two programs differ in many headers that nobody chose.
	}
	keepsNames := names[0] != names[1] && max(len(names[0]), len(names[1])) <= longestKeptName
	for side, name := range names {
		labels := Distinguish(traits, side)
		isAddress := name == traits[side].Address
		if keepsNames && !isAddress || len(labels) == 0 {
			isInName := func(label string) bool { return strings.Contains(name, label) }
			labels = append([]string{fromDifference(name, names[:], "/\\-_ ")}, slices.DeleteFunc(labels, isInName)...)
		}
		titles[side] = theme.Safe(List(labels...))
	}
	if titles[0] == titles[1] {
		return [2]string{List("first", titles[0]), List("second", titles[1])}
	}
	return titles
}

// A trait is one of the fields of Traits.
type trait struct {
	value func(Traits) string
	// label words a value for a title, given all the values that the streams have. If it is nil, the value is the
	// label, and an empty one is unknown and so differs from no other.
	label func(value string, all []string) string
}

// titleTraits are in the order of a title, which ends with the long ones since its end may be cut off.
var titleTraits = []trait{
	{value: func(t Traits) string { return prefixed("reasoning ", t.Reasoning) }},
	{value: func(t Traits) string { return prefixed("effort ", t.Effort) }},
	{value: func(t Traits) string { return t.Counts }},
	{value: func(t Traits) string { return t.Encoding }},
	{value: func(t Traits) string { return t.TokenLimit }},
	{value: func(t Traits) string { return prefixed("temperature ", t.Temperature) }},
	{value: func(t Traits) string { return t.Provider }},
	{value: func(t Traits) string { return t.Model }},
	{value: func(t Traits) string { return t.Hops }, label: hopsLabel},
	{value: func(t Traits) string { return t.Address }, label: addressLabel},
	{value: func(t Traits) string { return t.Note }, label: textLabel("", "")},
	{value: func(t Traits) string { return t.System }, label: textLabel("system ", "no system prompt")},
	{value: func(t Traits) string { return t.Prompt }, label: textLabel("", "")},
}

// Distinguish has a label for each trait of streams[own] that is not the same in all the streams.
func Distinguish(streams []Traits, own int) (labels []string) {
	for _, t := range slices.Concat(titleTraits, headerTraits(streams)) {
		var all []string
		for _, stream := range streams {
			if value := t.value(stream); !slices.Contains(all, value) {
				all = append(all, value)
			}
		}
		switch value := t.value(streams[own]); {
		case t.label == nil && len(withoutEmpty(all)) > 1:
			labels = append(labels, value)
		case t.label != nil && len(all) > 1:
			labels = append(labels, t.label(value, all))
		}
	}
	return withoutEmpty(labels)
}

func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

// hopsLabel says nothing of a stream that shows no hop, since some hops add no header.
func hopsLabel(hops string, _ []string) string { return prefixed("via ", hops) }

// addressLabel leaves out the host or the path if all the addresses have the same.
func addressLabel(address string, all []string) string {
	host, path, _ := strings.Cut(address, "/")
	hostsDiffer, pathsDiffer := false, false
	for _, other := range withoutEmpty(all) {
		otherHost, otherPath, _ := strings.Cut(other, "/")
		hostsDiffer, pathsDiffer = hostsDiffer || otherHost != host, pathsDiffer || otherPath != path
	}
	switch {
	case hostsDiffer && pathsDiffer:
		return address
	case pathsDiffer:
		return cmp.Or(prefixed("/", path), host)
	}
	return host
}

// textLabel quotes the part of a text that sets it apart.
func textLabel(prefix, ifEmpty string) func(string, []string) string {
	return func(text string, all []string) string {
		if text == "" {
			return ifEmpty
		}
		return prefix + "“" + fromDifference(text, all, " \n") + "”"
	}
}

// fromDifference shortens a long text to a few words, from the first at which it departs from the text that is most
// like it. separators are the characters that end a word.
func fromDifference(text string, all []string, separators string) string {
	const longestQuote = 24
	shared := 0
	for _, other := range all {
		if other != text {
			shared = max(shared, SharedPrefix(text, other))
		}
	}
	if len(text) <= longestQuote {
		return text
	}
	start := strings.LastIndexAny(text[:shared], separators) + 1
	if shared-start > longestQuote/2 { // The word is so long that its start would crowd out the difference.
		start = len(strings.ToValidUTF8(text[:shared], ""))
	}
	if start > 0 {
		text = "…" + text[start:]
	}
	return Shorten(text, longestQuote)
}

// SharedPrefix is the number of bytes with which two texts both begin.
func SharedPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// headerTraits has a trait for each header that some stream was sent with. A value that could be a key is only
// numbered.
func headerTraits(streams []Traits) (headers []trait) {
	var names []string
	for _, stream := range streams {
		for _, line := range stream.Headers {
			if name := HeaderName(line); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		value := func(t Traits) string {
			isAnother := func(line string) bool { return HeaderName(line) != name }
			return strings.Join(slices.DeleteFunc(slices.Clone(t.Headers), isAnother), ", ")
		}
		headers = append(headers, trait{value, func(line string, all []string) string {
			given := withoutEmpty(all)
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

// HeaderName is the name in a line of the form "Name: value", with the usual capitals.
func HeaderName(line string) string {
	name, _, _ := strings.Cut(line, ":")
	return http.CanonicalHeaderKey(strings.TrimSpace(name))
}
