package probe

import (
	"cmp"
	"slices"
	"strings"

	"tokbeat/probe/internal/wire"
)

// maxUsage is the largest token count that is accepted. A larger one is a mistake, and could overflow sums.
const maxUsage = 1 << 30

// channelOf returns the channel of a kind of chunk, or -1 for any other kind of event.
func channelOf(kind string) int {
	kinds := [channelCount]string{reasoningChannel: KindReasoning, answerChannel: KindAnswer, toolChannel: KindTool}
	return slices.Index(kinds[:], cmp.Or(kind, KindAnswer))
}

// decodeItem does for an event that the source has decoded what a dialect does for a message:
// it overwrites decoded with what the event says, and adds to facts.
func decodeItem(item Item, data string, decoded *wire.Decoded, facts *wire.Facts) (isChunk bool) {
	*decoded = wire.Decoded{Kind: wire.Kind(cmp.Or(item.Kind, KindAnswer))}
	if channel := channelOf(item.Kind); channel >= 0 {
		*[channelCount]*string{&decoded.Reasoning, &decoded.Answer, &decoded.Tool}[channel] = data
		// A token is at least a byte, so a count above the text's size covers something else.
		if item.Tokens > 0 && (data == "" || item.Tokens <= len(data)) {
			decoded.Tokens = item.Tokens
		}
		facts.StaleUsage = facts.Output.Known
		return true
	}
	decoded.NoChoices = item.Kind != KindFinish
	switch item.Kind {
	case KindUsage:
		takeCount(&facts.Input, item.InputTokens)
		if takeCount(&facts.Output, item.Tokens) {
			facts.StaleUsage = false
		}
	case KindFinish:
		decoded.Detail, facts.Finish = data, cmp.Or(data, facts.Finish)
	case KindDone:
		facts.Terminated = true
	case KindError:
		decoded.Detail = cmp.Or(data, "an error with no message")
		facts.Error = cmp.Or(facts.Error, decoded.Detail)
	default:
		decoded.Kind, decoded.Detail = wire.Meta, data
	}
	return false
}

func takeCount(into *wire.Reported[int], count int) (taken bool) {
	if taken = count > 0 && count <= maxUsage; taken {
		*into = wire.Reported[int]{Value: count, Known: true}
	}
	return taken
}

// redactItem returns a message or an event with its text overwritten.
func redactItem(unit Unit, read Read, reading wire.Reading) Read {
	item := read.item()
	if !wire.IsProtocolWord(item.Kind) {
		item.Kind = string(wire.Meta)
	}
	if item.Source != SourceBenchmark {
		item.Source = ""
	}
	switch {
	case unit != UnitEvent:
		frame := wire.RedactFrame(wire.Frame{Name: item.Name, Data: read.Data}, reading)
		read.Data, item = frame.Data, Item{Name: frame.Name}
	case item.Kind == KindFinish && wire.IsProtocolWord(read.Data):
		item.Name = ""
	default:
		read.Data, item.Name = strings.Repeat("x", len(read.Data)), ""
	}
	if read.Item != nil {
		read.Item = &item
	}
	return read
}
