package capture

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// eventsPerReply is the fewest events that show an id to be a reply's and not an event's.
const eventsPerReply = 3

// A reply is what the events with one id, or with a succession of ids, have in common.
type reply struct {
	id   string // "" if the server changes it as it goes
	last int    // the index of its last entry
}

// An idUse is where the events with one id stand among all that have an id.
type idUse struct{ count, first, last int }

// A namedEvent is an entry whose event has an id.
type namedEvent struct {
	entry
	index int
	id    string
}

// findReplies gives each entry that has an id its reply.
//
// An id that comes back after other ids is a reply's. The rest come in unbroken runs. Runs that follow
// one another with no end or start between them are one reply if the id changes all the time.
func findReplies(entries []entry) []*reply {
	events := namedEvents(entries)
	recurring := recurringIDs(events)
	replies, byID := make([]*reply, len(entries)), map[string]*reply{}
	give := func(e namedEvent, r *reply) { replies[e.index], r.last = r, max(r.last, e.index) }
	own := func(id string) *reply {
		if byID[id] == nil {
			byID[id] = &reply{id: id}
		}
		return byID[id]
	}
	var rest []namedEvent
	for _, e := range events {
		if recurring[e.id] {
			give(e, own(e.id))
		} else {
			rest = append(rest, e)
		}
	}
	for _, runs := range successions(rest, entries) {
		spoken := slices.DeleteFunc(slices.Clone(runs), func(run []namedEvent) bool {
			return !slices.ContainsFunc(run, namedEvent.hasOutput)
		})
		current, changing := &reply{}, idKeepsChanging(spoken, len(recurring) > 0)
		if !changing && len(spoken) > 0 {
			current = own(spoken[0][0].id)
		}
		for _, run := range runs {
			// Some servers give the role or the finish reason an id of its own.
			if !changing && (len(recurring) > 0 || slices.ContainsFunc(run, namedEvent.hasOutput)) {
				current = own(run[0].id)
			}
			for _, e := range run {
				give(e, current)
			}
		}
	}
	for i, e := range entries { // Usage comes with no choices, and at times under an id that nothing else has.
		if replies[i] == nil && isData(e) && len(byID) > 1 {
			if r := byID[e.get("id").Str]; r != nil {
				give(namedEvent{index: i}, r)
			}
		}
	}
	return replies
}

func namedEvents(entries []entry) (events []namedEvent) {
	responses := responsesOfItems(entries)
	for i, e := range entries {
		if !isData(e) {
			continue
		}
		var id string
		switch {
		case e.get("choices.0").Exists():
			id = e.get("id").Str
		case responses != nil:
			id = cmp.Or(e.get("response.id").Str, responses[e.item()])
		default:
			id = e.get("responseId").Str
		}
		if id != "" {
			events = append(events, namedEvent{e, i, id})
		}
	}
	return events
}

// responsesOfItems is for the Responses API, whose deltas name only an item, and whose last event lists a
// response's items. It returns nil unless that places every item.
func responsesOfItems(entries []entry) map[string]string {
	responses := map[string]string{}
	for _, e := range entries {
		if !isData(e) || !strings.Contains(e.text, `"response"`) {
			continue
		}
		id := e.get("response.id").Str
		for _, item := range e.get("response.output.#.id").Array() {
			if cmp.Or(responses[item.Str], id) != id {
				return nil
			}
			responses[item.Str] = id
		}
	}
	unplaced := func(e entry) bool {
		return strings.HasSuffix(e.get("type").Str, ".delta") && responses[e.item()] == ""
	}
	if len(responses) == 0 || slices.ContainsFunc(entries, unplaced) {
		return nil
	}
	return responses
}

// recurringIDs finds the ids that come back after others. Ids that are drawn anew for each event may
// do so by chance, but then most of the ids between are seen only once.
func recurringIDs(events []namedEvent) map[string]bool {
	uses := map[string]idUse{}
	for i, e := range events {
		use, seen := uses[e.id]
		if !seen {
			use.first = i
		}
		uses[e.id] = idUse{use.count + 1, use.first, i}
	}
	single, frequent := make([]int, len(events)+1), make([]int, len(events)+1) // how many stand before each event
	for i, e := range events {
		single[i+1], frequent[i+1] = single[i], frequent[i]
		if count := uses[e.id].count; count == 1 {
			single[i+1]++
		} else if count >= eventsPerReply {
			frequent[i+1]++
		}
	}
	recurring := map[string]bool{}
	for id, use := range uses {
		const leastShare = 3
		from, to := use.first, use.last+1
		amongReplies := single[to] == single[from] || (frequent[to]-frequent[from])*leastShare >= to-from
		if to-from > use.count && amongReplies {
			recurring[id] = true
		}
	}
	return recurring
}

// successions cuts events into runs of one id, and groups the runs between which no reply ends or starts.
func successions(events []namedEvent, entries []entry) (groups [][][]namedEvent) {
	from := 0
	for i := range events {
		if i+1 < len(events) && events[i+1].id == events[i].id {
			continue
		}
		if from == 0 || isBoundary(events[from-1], events[from], entries) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1], from = append(groups[len(groups)-1], events[from:i+1]), i+1
	}
	return groups
}

// isBoundary allows for the servers that put the role or the finish reason in every event.
func isBoundary(a, b namedEvent, entries []entry) bool {
	for _, e := range entries[a.index:b.index] {
		if e.kind == statusLine || isData(e) && isTerminator(e) {
			return true
		}
	}
	sameChoice := a.get("choices.0.index").Int() == b.get("choices.0.index").Int()
	opens := b.hasRole() && !a.hasRole() && !b.finishes()
	return isOpener(b.entry) || sameChoice && (opens || a.finishes() && !b.finishes())
}

// idKeepsChanging reports whether runs are too short to be replies. It takes more of them to show
// that where other replies in the file keep their ids.
func idKeepsChanging(runs [][]namedEvent, othersKeepTheirs bool) bool {
	const fewestBesideOthers = 8
	if len(runs) < 2 || othersKeepTheirs && len(runs) < fewestBesideOthers {
		return false
	}
	events, shortest, longest := 0, len(runs[0]), 0
	for _, run := range runs {
		events, shortest, longest = events+len(run), min(shortest, len(run)), max(longest, len(run))
	}
	isClock := shortest < eventsPerReply && longest*eventsPerReply < events // Events that come together share it.
	return events < eventsPerReply*len(runs) || isClock
}

// get returns a field of an entry's event. A read has one only if it holds whole events, and gives the first's.
func (e entry) get(path string) gjson.Result {
	if e.kind != rawBytes {
		return gjson.Get(e.text, path)
	}
	if text, ok := strings.CutPrefix(e.text, "data: "); ok && strings.HasSuffix(text, "\n\n") {
		return gjson.Get(text, path)
	}
	return gjson.Result{}
}

func (e entry) item() string { return cmp.Or(e.get("item_id").Str, e.get("item.id").Str) }

func (e entry) hasRole() bool { return e.get("choices.0.delta.role").Str != "" }

func (e entry) finishes() bool {
	return strings.Contains(e.text, `"finish`) &&
		(e.get("choices.0.finish_reason").Str != "" || e.get("candidates.0.finishReason").Str != "")
}

func (e entry) hasOutput() bool {
	found := e.get("choices.0.text").Str != "" || e.get("delta").Str != "" || e.get("candidates.0.content").Exists()
	e.get("choices.0.delta").ForEach(func(name, value gjson.Result) bool {
		isFilled := value.Str != "" || value.Type == gjson.JSON && len(value.Raw) > len("[]")
		found = found || name.Str != "role" && isFilled
		return !found
	})
	return found
}
