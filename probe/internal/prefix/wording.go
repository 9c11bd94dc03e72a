package prefix

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// Describe is a few words that follow "its". The excerpts are empty if the bodies could not be read.
func (c Change) Describe(before, after Excerpt) string {
	named := func(link string, e Excerpt) string {
		if e.Tool == "" {
			return ""
		}
		return link + quoted(e.Tool)
	}
	switch c.Kind {
	case ToolsReordered:
		return "tools are in another order"
	case ToolAdded:
		return "tools have one more" + named(", ", after)
	case ToolRemoved:
		return "tools have one fewer" + named(", ", before)
	case ToolEdited:
		return "tools differ" + named(" in ", after)
	case MessagesDropped:
		return "oldest messages were dropped"
	}
	const longest = 24
	words := cmp.Or(oneLine(after.Changed), oneLine(before.Changed))
	if words == "" {
		return c.partName() + " differs"
	}
	if end := boundary(words, longest, 1); end < len(words) {
		words = strings.TrimSpace(words[:end]) + "…"
	}
	return c.partName() + " differs at " + quoted(words)
}

func (c Change) partName() string {
	switch {
	case c.isInTools():
		return fmt.Sprintf("tool %d", c.index+1)
	case c.isInConversation():
		return fmt.Sprintf("message %d", c.message)
	}
	return "system prompt"
}

// Locate names the place of the change and quotes both sides of it, in words that follow "but".
func (c Change) Locate(before, after Excerpt) string {
	place := "first differs from it in " + c.partName()
	if c.Kind == SystemEdited {
		place = "first differs from it in the " + c.partName()
	}
	path := cmp.Or(after.Path, before.Path)
	if path == "" {
		return place + ", which cannot be quoted"
	}
	side := func(e Excerpt) string {
		if e.Path == "" {
			return "nothing"
		}
		if e.Tool != "" && c.isInTools() && c.Kind != ToolEdited { // These are two tools, and not two wordings of one.
			return quoted(e.Tool)
		}
		const context = 24
		from, to := boundary(e.Lead, len(e.Lead)-context, -1), boundary(e.Trail, context, 1)
		text := e.Lead[from:] + e.Changed + e.Trail[:to]
		if from > 0 {
			text = "…" + strings.TrimSpace(text)
		}
		if to < len(e.Trail) {
			text = strings.TrimSpace(text) + "…"
		}
		return quoted(strings.ReplaceAll(text, "\n", "↵"))
	}
	return fmt.Sprintf("%s (%s): %s became %s", place, path, side(before), side(after))
}

// Advice says how to avoid the change.
func (c Change) Advice() string {
	switch c.Kind {
	case SystemEdited:
		return "Keep the system prompt the same in every turn. Put what varies, such as a clock or an id, in the " +
			"last message, or fix it when the conversation starts."
	case ToolsReordered:
		return "Send the tools in one order in every turn, such as sorted by name."
	case ToolAdded, ToolRemoved:
		return "Send the same tools in every turn, and use the tool choice to limit which may be called."
	case ToolEdited:
		return "Keep each tool's description and schema the same in every turn, and write its keys in one order."
	case MessagesDropped:
		return "Drop or summarise old messages seldom and in large steps, so that the turns between can use the cache."
	}
	return "Leave a message as it is once it has been sent. Put what varies, such as a clock, in the last message."
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// quoted leaves the text's own quotation marks alone, since a schema would be unreadable with them escaped.
func quoted(text string) string {
	return `"` + strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '·'
		}
		return r
	}, text) + `"`
}
