package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"tokbeat/ui/internal/format"
)

// A joinedText is the reasoning, the answer or the arguments of one tool call, folded, and where each of its chunks
// begins. Calls are kept apart because the pieces of parallel ones come in turns.
type joinedText struct {
	channel        Channel
	text           string
	events, starts []int32
}

// textOf is the index in joinedTexts of the text that an event's part in a channel belongs to.
func (x *EventIndex) textOf(event int, channel Channel) int {
	if channel == ToolChannel {
		return int(ChannelCount) + int(x.entries[event].call)
	}
	return int(channel)
}

func (x *EventIndex) joinedTexts() []joinedText {
	const usualChunkBytes = 6
	if x.texts != nil {
		return x.texts
	}
	x.texts = make([]joinedText, int(ChannelCount)+max(len(x.calls), 1))
	folded := make([][]byte, len(x.texts))
	for _, channel := range []Channel{ReasoningChannel, AnswerChannel} {
		chunks := x.whole.Chunks[channel]
		x.texts[channel] = joinedText{events: make([]int32, 0, chunks), starts: make([]int32, 0, chunks)}
		folded[channel] = make([]byte, 0, usualChunkBytes*chunks)
	}
	for i := range x.Len() {
		event := x.Report.Event(i)
		for channel := range ChannelCount {
			if part, text := event.TextOf(channel.String()), x.textOf(i, channel); part != "" {
				joined := &x.texts[text]
				joined.channel, joined.events = channel, append(joined.events, int32(i))
				joined.starts = append(joined.starts, int32(len(folded[text])))
				folded[text] = appendFolded(folded[text], part)
			}
		}
	}
	for text := range x.texts {
		x.texts[text].text = string(folded[text])
	}
	return x.texts
}

// appendFolded appends a text in lower case, with line breaks and tabs as spaces. Every character keeps its length, so
// that an offset holds in the original too.
func appendFolded(folded []byte, text string) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch lower := format.LowerCase(r); {
		case r == '\n' || r == '\t':
			folded = append(folded, ' ')
		case lower != r:
			folded = utf8.AppendRune(folded, lower)
		default:
			folded = append(folded, text[:size]...)
		}
		text = text[size:]
	}
	return folded
}

func (x *EventIndex) searchText(query string) (matches Matches) {
	for _, joined := range x.joinedTexts() {
		matches = slices.Grow(matches, strings.Count(joined.text, query))
		chunk := 0
		// locate is asked for rising offsets, so it walks through the chunks only once.
		locate := func(offset int) (event, within int32) {
			for chunk+1 < len(joined.starts) && int(joined.starts[chunk+1]) <= offset {
				chunk++
			}
			return joined.events[chunk], int32(offset) - joined.starts[chunk]
		}
		for offset := 0; ; offset += len(query) {
			found := strings.Index(joined.text[offset:], query)
			if found < 0 {
				break
			}
			offset += found
			match := Match{channel: joined.channel}
			match.First, match.start = locate(offset)
			match.Last, match.end = locate(offset + len(query) - 1)
			match.end++
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.First, b.First) })
	return matches
}
