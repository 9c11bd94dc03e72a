package capture

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The values of Options.Interleaved.
const (
	interleaved    = "yes"
	notInterleaved = "no"
)

// InterleavedChoices lists the values of Options.Interleaved.
func InterleavedChoices() []string { return []string{interleaved, notInterleaved} }

// A replyTag is something on a message's line that stays the same throughout one reply.
type replyTag struct{ name, value string }

const (
	modelField = "model"
	// inBrackets names a tag that may be a request's, or only that of whichever thread wrote the line.
	inBrackets = "[]"
)

// tagRanks has the fields that are such tags. Of several in one record, the highest stands for the fewest replies.
var tagRanks = map[string]int{
	modelField: 1, "id": 2,
	"session_id": 3, "sessionId": 3, "conversation_id": 4, "conversationId": 4, "trace_id": 5, "traceId": 5,
	"parent_tool_use_id": 6, "run_id": 6, "runId": 6, "message_id": 7, "messageId": 7,
	"request_id": 8, "requestId": 8, "req_id": 8, "reqId": 8,
}

var (
	namedTag     = regexp.MustCompile(`(?i)\b(req|request|session|stream|trace)(?:[_ -]?id[=:] ?|[=#-])["']?([\w-]+)`)
	bracketedTag = regexp.MustCompile(`\[[^\]]+\]`)
)

// wordsAroundTime returns what a logger wrote in front of a message, without the digits of its time.
func (e *entry) wordsAroundTime() string {
	if !e.hasTime() || !strings.HasSuffix(e.prefix, e.time.rest) {
		return e.prefix
	}
	return strings.TrimRight(strings.TrimSuffix(e.prefix, e.time.rest), digits+":.,") + e.time.rest
}

// tagInWords finds a tag among a logger's words.
func tagInWords(words string) replyTag {
	if match := namedTag.FindStringSubmatch(words); match != nil {
		return replyTag{match[1], match[2]}
	}
	isTime := func(text string) bool { return findTimestamp(text).isSurelyTime() || onlyTime.MatchString(text) }
	return replyTag{inBrackets, strings.Join(slices.DeleteFunc(bracketedTag.FindAllString(words, -1), isTime), "")}
}

// splitByTag parts the entries by their tags, if their messages have no id of their own, and then each part by split.
// The streams are in the order of their first lines. They are returned even with an error.
func splitByTag(entries []*entry, options Options, split func([]*entry) []*loggedStream) ([]*loggedStream, error) {
	var tagged []*entry
	if !hasSteadyIDs(entries) {
		tagged = taggedMessages(entries)
	}
	var turns []*entry // the messages at which the tag changes
	for i, e := range tagged {
		if i > 0 && e.tag != tagged[i-1].tag {
			turns = append(turns, e)
		}
	}
	// One reply may pass to another thread once or twice, and one body may have a few messages with ids of their own.
	const minTurns = 4
	isNamed := len(turns) > 0 && turns[0].tag.name != inBrackets
	switch isSure := isNamed && (len(turns) >= minTurns || turns[0].hasTime()); {
	case isSure && options.Interleaved != notInterleaved, len(turns) > 0 && options.Interleaved == interleaved:
	case len(turns) >= minTurns && options.Interleaved == "" && !hasOneOpener(entries):
		const mayBeMixed = "the lines of several replies may be mixed here, as %.40q and %.40q take turns; " +
			"pass --interleaved yes to part them by that, or --interleaved no"
		return split(entries), LineError{turns[0].line, fmt.Errorf(mayBeMixed, tagged[0].tag.value, turns[0].tag.value)}
	default:
		return split(entries), nil
	}
	var streams []*loggedStream
	for value, part := range partByTag(entries, tagged) {
		for _, stream := range split(part) {
			stream.tag, streams = value, append(streams, stream)
		}
	}
	slices.SortFunc(streams, func(a, b *loggedStream) int {
		return cmp.Or(a.entries[0].line-b.entries[0].line, strings.Compare(a.tag, b.tag))
	})
	return streams, nil
}

// hasSteadyIDs reports whether the first messages that have an id keep it.
func hasSteadyIDs(entries []*entry) bool {
	start := messagesWithID(entries[:min(len(entries), judgedEntries)])
	ids := map[string]bool{}
	for _, m := range start {
		ids[m.id] = true
	}
	return len(ids) > 0 && len(ids) < len(start)
}

func hasOneOpener(entries []*entry) bool {
	openers := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.hasMessage() || !e.isOpener() })
	return len(openers) == 1
}

// taggedMessages returns the messages with the commonest kind of tag, apart from those whose tag is too rare to be a
// reply's. It returns none if most are, since the tag then belongs to each message.
func taggedMessages(entries []*entry) (tagged []*entry) {
	byName, byTag := map[string]int{}, map[replyTag]int{}
	byWords := map[string]replyTag{} // Most lines have the same words, and searching them is slow.
	for _, e := range entries {
		if !e.hasMessage() {
			continue
		}
		words := e.wordsAroundTime()
		inWords, isCached := byWords[words]
		if !isCached {
			inWords = tagInWords(words)
			byWords[words] = inWords
		}
		if e.tag.name == "" || inWords.name != inBrackets {
			e.tag = inWords
		}
		if e.tag.value != "" {
			tagged, byName[e.tag.name], byTag[e.tag] = append(tagged, e), byName[e.tag.name]+1, byTag[e.tag]+1
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		isOther := func(e *entry) bool { return e.tag.name != name || byTag[e.tag] < minMessagesPerID }
		if kept := slices.DeleteFunc(slices.Clone(tagged), isOther); isMost(len(kept), len(tagged)) {
			return kept
		}
	}
	return nil
}

// partByTag groups the entries by the tags of some of them. Any other message goes with the tagged one before it, and
// any other line with the next message, whose time or name it may have.
func partByTag(entries, tagged []*entry) map[string][]*entry {
	parts := map[string][]*entry{}
	value, from := tagged[0].tag.value, 0
	for i, e := range entries {
		if len(tagged) > 0 && tagged[0] == e {
			value, tagged = e.tag.value, tagged[1:]
		}
		if e.hasMessage() || i == len(entries)-1 {
			parts[value], from = append(parts[value], entries[from:i+1]...), i+1
		}
	}
	return parts
}
