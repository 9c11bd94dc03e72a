package capture

import (
	"cmp"
	"slices"
	"strings"
)

// minMessagesPerID is the fewest messages that show an id to be a whole reply's, and not made anew for each message.
const minMessagesPerID = 3

// A reply stands for the messages that their ids show to belong together.
type reply struct {
	id        string // "" if the server changes it as it goes
	lastIndex int    // of its last entry
}

// An idMessage is an entry whose message has an id.
type idMessage struct {
	*entry
	index int // among the log's entries
	id    string
}

// An idBlock is a series of messages with one id, and with no other id between them.
type idBlock []idMessage

func (b idBlock) hasOutput() bool { return slices.ContainsFunc(b, idMessage.hasOutput) }

// findReplies returns each entry's reply, or nil for an entry with no id.
//
// An id that comes back after other ids names a reply that is interleaved with others. Every other id makes one block.
// A block is a reply too, unless the server changes the id all the time: then all the blocks between a start and an end
// are one reply.
func findReplies(entries []*entry) []*reply {
	messages := messagesWithID(entries)
	recurring := recurringIDs(messages)
	replies, byID := make([]*reply, len(entries)), map[string]*reply{}
	assign := func(index int, r *reply) { replies[index], r.lastIndex = r, max(r.lastIndex, index) }
	replyFor := func(id string) *reply {
		if byID[id] == nil {
			byID[id] = &reply{id: id}
		}
		return byID[id]
	}
	var rest []idMessage
	for _, m := range messages {
		if recurring[m.id] {
			assign(m.index, replyFor(m.id))
		} else {
			rest = append(rest, m)
		}
	}
	isInterleaved := len(recurring) > 0
	for _, blocks := range groupBlocks(rest, entries) {
		withOutput := slices.DeleteFunc(slices.Clone(blocks), func(b idBlock) bool { return !b.hasOutput() })
		current, keepsID := &reply{}, !idKeepsChanging(withOutput, isInterleaved)
		if keepsID && len(withOutput) > 0 {
			current = replyFor(withOutput[0][0].id)
		}
		for _, block := range blocks {
			// A block with no output joins its neighbour, as some servers give the role or the finish an id of its own.
			if keepsID && (isInterleaved || block.hasOutput()) {
				current = replyFor(block[0].id)
			}
			for _, m := range block {
				assign(m.index, current)
			}
		}
	}
	// A message with usage has no choices, and was left out above because its id may be one that nothing else has.
	for i, e := range entries {
		if replies[i] == nil && e.hasMessage() && len(byID) > 1 {
			if r := byID[e.get("id").Str]; r != nil {
				assign(i, r)
			}
		}
	}
	return replies
}

func messagesWithID(entries []*entry) (messages []idMessage) {
	responseIDs := responseIDsByItem(entries)
	for i, e := range entries {
		if !e.hasMessage() {
			continue
		}
		var id string
		switch {
		case e.get("choices.0").Exists():
			id = e.get("id").Str
		case responseIDs != nil:
			id = cmp.Or(e.get("response.id").Str, responseIDs[e.itemID()])
		default:
			id = e.get("responseId").Str
		}
		if id != "" {
			messages = append(messages, idMessage{e, i, id})
		}
	}
	return messages
}

// responseIDsByItem is for the Responses API. Its deltas name only an output item, and a response's last message lists
// the items that are its own. The result is nil unless that gives every item exactly one response.
func responseIDsByItem(entries []*entry) map[string]string {
	responseIDs := map[string]string{}
	for _, e := range entries {
		if !e.hasMessage() || !strings.Contains(e.text, `"response"`) {
			continue
		}
		id := e.get("response.id").Str
		for _, item := range e.get("response.output.#.id").Array() {
			if cmp.Or(responseIDs[item.Str], id) != id {
				return nil
			}
			responseIDs[item.Str] = id
		}
	}
	lacksResponse := func(e *entry) bool {
		return strings.HasSuffix(e.get("type").Str, ".delta") && responseIDs[e.itemID()] == ""
	}
	if len(responseIDs) == 0 || slices.ContainsFunc(entries, lacksResponse) {
		return nil
	}
	return responseIDs
}

// recurringIDs finds the ids that come back after other ids. One that is drawn at random for each message may come
// back by chance, but then most of the ids in between are seen only once.
func recurringIDs(messages []idMessage) map[string]bool {
	type idUse struct{ count, first, last int }
	uses := map[string]idUse{}
	for i, m := range messages {
		use, seen := uses[m.id]
		if !seen {
			use.first = i
		}
		uses[m.id] = idUse{use.count + 1, use.first, i}
	}
	// At index i, these count the messages before i whose id is used once, and those whose id is used often.
	single, frequent := make([]int, len(messages)+1), make([]int, len(messages)+1)
	for i, m := range messages {
		single[i+1], frequent[i+1] = single[i], frequent[i]
		if count := uses[m.id].count; count == 1 {
			single[i+1]++
		} else if count >= minMessagesPerID {
			frequent[i+1]++
		}
	}
	recurring := map[string]bool{}
	for id, use := range uses {
		const frequentOneIn = 3
		from, to := use.first, use.last+1
		isAmongReplies := single[to] == single[from] || (frequent[to]-frequent[from])*frequentOneIn >= to-from
		if to-from > use.count && isAmongReplies {
			recurring[id] = true
		}
	}
	return recurring
}

// groupBlocks cuts messages into blocks, and groups the blocks between which no reply ends or starts.
func groupBlocks(messages []idMessage, entries []*entry) (groups [][]idBlock) {
	from := 0
	for i := range messages {
		if i+1 < len(messages) && messages[i+1].id == messages[i].id {
			continue
		}
		if from == 0 || isBoundary(messages[from-1], messages[from], entries) {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last], from = append(groups[last], messages[from:i+1]), i+1
	}
	return groups
}

// isBoundary reports whether a reply ends or starts between two messages. Some servers put the role or the finish
// reason in every message, so those count only where one message has them and the other does not.
func isBoundary(a, b idMessage, entries []*entry) bool {
	for _, e := range entries[a.index:b.index] {
		if e.kind == statusLine || e.hasMessage() && e.isTerminator() {
			return true
		}
	}
	sameChoice := a.get("choices.0.index").Int() == b.get("choices.0.index").Int()
	starts := b.hasRole() && !a.hasRole() && !b.hasFinishReason()
	ends := a.hasFinishReason() && !b.hasFinishReason()
	return b.isOpener() || sameChoice && (starts || ends)
}

// idKeepsChanging reports whether blocks are too short to be replies. It takes more of them to show that if other
// replies in the file keep their ids.
func idKeepsChanging(blocks []idBlock, othersKeepTheirs bool) bool {
	const minBlocksBesideOthers = 8
	if len(blocks) < 2 || othersKeepTheirs && len(blocks) < minBlocksBesideOthers {
		return false
	}
	messages, shortest, longest := 0, len(blocks[0]), 0
	for _, block := range blocks {
		messages, shortest, longest = messages+len(block), min(shortest, len(block)), max(longest, len(block))
	}
	// An id that is made from the time is shared by messages that come together, which gives many uneven blocks.
	isMadeFromTime := shortest < minMessagesPerID && longest*minMessagesPerID < messages
	return messages < minMessagesPerID*len(blocks) || isMadeFromTime
}
