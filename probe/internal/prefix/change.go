package prefix

import "slices"

// A Kind says what changed between two requests.
type Kind uint8

// The kinds.
const (
	Unchanged Kind = iota
	SystemEdited
	ToolsReordered
	ToolAdded
	ToolRemoved
	ToolEdited
	MessageEdited
	MessagesDropped
)

// A Change is the first place where a request departs from an earlier one.
type Change struct {
	Kind Kind
	// Share is how much of the earlier prompt lies in and after the changed message, from 0 to 1. It is 1 for the
	// system prompt and the tools, whose order in a prompt is the server's choice.
	Share float64

	index   int // among the parts of the system prompt, the tools or the conversation
	message int // the number of the earlier request's message, from 1, if the change is in the conversation
}

// A Place is equal for the changes that have one cause.
type Place struct {
	kind    Kind
	message int
}

// Place tells messages apart, but not tools, since a list that is shuffled differs somewhere else in each turn.
func (c Change) Place() Place {
	switch {
	case c.isInTools():
		return Place{kind: ToolEdited}
	case c.Kind == MessageEdited:
		return Place{c.Kind, c.message}
	}
	return Place{kind: c.Kind}
}

func (c Change) isInTools() bool { return c.Kind >= ToolsReordered && c.Kind <= ToolEdited }

func (c Change) isInConversation() bool { return c.Kind >= MessageEdited }

func departure(earlier, later *Fingerprint) Change {
	system := earlier.system
	if later.previousResponse != 0 {
		// The server keeps the earlier messages, a system message among them, but neither instructions nor tools.
		system = slices.DeleteFunc(slices.Clone(system), func(p part) bool { return p.number > 0 })
		for _, p := range later.system {
			if p.number > 0 {
				system = append(system, p)
			}
		}
	}
	if !slices.EqualFunc(system, later.system, part.equals) {
		return Change{Kind: SystemEdited, Share: 1, index: commonStart(system, later.system)}
	}
	if before, after := earlier.tools, later.tools; !slices.EqualFunc(before, after, part.equals) {
		index := commonStart(before, after)
		return Change{Kind: kindOfToolChange(before[index:], after[index:]), Share: 1, index: index}
	}
	before, after := earlier.conversation, later.conversation
	index := commonStart(before, after)
	if later.previousResponse != 0 || index == min(len(before), len(after)) {
		return Change{}
	}
	change := Change{Kind: MessageEdited, message: int(before[index].number), index: index}
	change.Share = sizeOf(before[index:]) / (sizeOf(earlier.system) + sizeOf(earlier.tools) + sizeOf(before))
	if isShortened(before[index:], after[index:]) {
		change.Kind = MessagesDropped
	}
	return change
}

// isShortened takes two conversations from where they first differ, and reports whether the later one goes on from
// further down the earlier. An app may put a summary and its acknowledgement in the place of what it drops.
func isShortened(before, after []part) bool {
	const longestReplacement = 2
	for i, p := range after[:min(len(after), longestReplacement+1)] {
		if i < len(before) && p.equals(before[i]) {
			return false
		}
		if slices.IndexFunc(before, p.equals) > i {
			return true
		}
	}
	return false
}

// kindOfToolChange takes two lists of tools from where they first differ.
func kindOfToolChange(before, after []part) Kind {
	isKept := len(before) == 0 || slices.ContainsFunc(after, before[0].equals)
	isKnown := len(after) == 0 || slices.ContainsFunc(before, after[0].equals)
	switch {
	case len(before) == 0, isKept && !isKnown:
		return ToolAdded
	case len(after) == 0, !isKept && isKnown:
		return ToolRemoved
	case isKept:
		return ToolsReordered
	}
	return ToolEdited
}

// isNearStart reports whether a change loses much of what a cache could have served.
func (c Change) isNearStart(earlier, later *Fingerprint) bool {
	if !c.isInConversation() {
		return true
	}
	before, lastTurn := earlier.conversation, 0
	for i := range before {
		if startsTurn(before, i) {
			lastTurn = i
		}
	}
	if c.index < lastTurn {
		return 2*sizeOf(before[c.index:]) >= sizeOf(before)
	}
	// A conversation's first message is its last turn too. A clock in it counts, and an edit or a reminder does not.
	was, is := earlier.firstOpening, later.firstOpening
	return c.index == 0 && before[0].size >= mostBytesWeighed && was.exact != is.exact && was.wording == is.wording
}

func sizeOf(parts []part) (bytes float64) {
	for _, p := range parts {
		bytes += float64(p.size)
	}
	return bytes
}
