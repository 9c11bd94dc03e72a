package prefix

import (
	"cmp"
	"slices"
)

// Requests that differ somewhere are taken for one conversation only if they share more than chance would give them.
// Each part that they share weighs its bytes up to a limit, and a little more for being a part. So "hi" and a stock
// greeting are too little, and a task and its reply are enough.
const (
	partWeight, mostBytesWeighed = 8, 32
	enoughWeight                 = 56
	// enoughIfAlike is for requests whose system prompts and first messages open with the same wording.
	enoughIfAlike = 20
	// shortestUniqueID is the length from which a call's id is enough by itself. A shorter one may be a counter.
	shortestUniqueID = 12
)

// maxCandidates is how many requests are tried for each key, the latest first. It keeps matching linear.
const maxCandidates = 4

func weightOf(bytes int) int { return partWeight + min(bytes, mostBytesWeighed) }

// A Link says which earlier request one continues.
type Link struct {
	Earlier      int    // the index of that request, or -1
	Conversation int    // the index of the conversation's first request
	Change       Change // zero unless the request departs near the start from all that was sent before
}

// Match takes requests in the order in which they were sent, and returns a link for each. Any of them may be nil.
func Match(requests []*Fingerprint) []Link {
	m := matcher{requests: requests, byKey: map[uint64][maxCandidates]int32{}, sent: map[uint64]bool{}}
	links := make([]Link, len(requests))
	for i, f := range requests {
		links[i] = Link{Earlier: -1, Conversation: i}
		if f == nil {
			continue
		}
		if best, found := m.continued(f); found {
			links[i] = Link{best.index, links[best.index].Conversation, best.change}
		}
		m.add(i, f)
	}
	clearSideCalls(requests, links)
	return links
}

// clearSideCalls removes the change from a request that borrows a conversation for another job, such as giving it a
// title. Either the conversation went on unchanged beside it, or its system prompt is another and a far shorter one.
func clearSideCalls(requests []*Fingerprint, links []Link) {
	wentOnUnchanged := map[int]bool{}
	for i, link := range slices.Backward(links) {
		if link.Earlier < 0 {
			continue
		}
		earlier, later := requests[link.Earlier], requests[i]
		hasOwnJob := earlier.systemOpening.wording != later.systemOpening.wording &&
			2*sizeOf(later.system) < sizeOf(earlier.system) && later.previousResponse == 0
		if departure(earlier, later).Kind == Unchanged { // The link has no change for a retry of a changed one, too.
			wentOnUnchanged[link.Earlier] = true
		} else if hasOwnJob || wentOnUnchanged[link.Earlier] {
			links[i].Change = Change{}
		}
	}
}

type matcher struct {
	requests []*Fingerprint
	byKey    map[uint64][maxCandidates]int32 // the indexes of requests plus 1, the latest first
	sent     map[uint64]bool                 // the whole of each cut so far, which a cache may therefore hold
}

type candidate struct {
	index  int
	weight int
	change Change
}

func (c cut) keys() [6]uint64 {
	return [...]uint64{c.whole, c.conversation, c.lastTwo, c.reply[0].hash, c.reply[1].hash, c.reply[2].hash}
}

func (m *matcher) add(index int, f *Fingerprint) {
	file := func(key uint64) {
		if key != 0 {
			earlier := m.byKey[key]
			latest := [maxCandidates]int32{int32(index + 1)}
			copy(latest[1:], earlier[:])
			m.byKey[key] = latest
		}
	}
	if file(f.response); f.previousResponse != 0 {
		return // The server holds the start of its conversation, so its messages cannot be set beside another's.
	}
	for _, key := range f.end.keys() {
		file(key)
	}
	m.sent[f.end.whole] = true
	for _, c := range f.cuts {
		m.sent[c.whole] = true
	}
}

// latest returns the index of the latest request with a key, or -1.
func (m *matcher) latest(key uint64) int { return int(m.byKey[key][0]) - 1 }

// continued finds the request that f carries on. One that ended later in f's conversation wins, since every turn also
// carries on all the turns before the last.
func (m *matcher) continued(f *Fingerprint) (candidate, bool) {
	if f.previousResponse != 0 {
		index := m.latest(f.previousResponse)
		if index < 0 || m.requests[index].model != f.model {
			return candidate{}, false
		}
		return candidate{index: index, change: departure(m.requests[index], f)}, true
	}
	for _, c := range f.cuts {
		if index := m.latest(c.whole); index >= 0 {
			return candidate{index: index}, true
		}
		if best, found := m.bestAt(f, c); found {
			if m.wasSent(f, best.change) {
				best.change = Change{}
			}
			return best, true
		}
	}
	return candidate{}, false
}

// bestAt prefers the request that f shares most with, then one from which it does not depart, and then the latest.
func (m *matcher) bestAt(f *Fingerprint, c cut) (best candidate, found bool) {
	var tried []int32
	for _, key := range c.keys() {
		for _, number := range m.byKey[key] {
			if number == 0 || slices.Contains(tried, number) {
				continue
			}
			tried = append(tried, number)
			index := int(number) - 1
			earlier := m.requests[index]
			weight := sharedWeight(earlier, f, c)
			if weight == 0 {
				continue
			}
			change := departure(earlier, f)
			if !change.isNearStart(earlier, f) {
				change = Change{}
			}
			if cmp.Or(weight-best.weight, cmp.Compare(best.change.Share, change.Share), index-best.index) > 0 {
				best, found = candidate{index, weight, change}, true
			}
		}
	}
	return best, found
}

// wasSent reports whether some earlier request had f's prompt to beyond a change, as one that f retries has.
func (m *matcher) wasSent(f *Fingerprint, change Change) bool {
	return slices.ContainsFunc(f.cuts, func(c cut) bool {
		return (!change.isInConversation() || c.parts > change.index) && m.sent[c.whole]
	})
}

// sharedWeight weighs what a later request, up to a cut, has of an earlier one's messages and reply.
// It is 0 if that does not show that the one continues the other.
func sharedWeight(earlier, later *Fingerprint, c cut) int {
	before, after := earlier.conversation, later.conversation[:c.parts]
	head, tail := commonStart(before, after), 0
	if head == min(len(before), len(after)) && len(before) != len(after) {
		return 0 // The earlier request ended at another place in the same conversation.
	}
	for tail < min(len(before), len(after))-head && before[len(before)-1-tail].equals(after[len(after)-1-tail]) {
		tail++
	}
	reply := 0
	for i, said := range earlier.end.reply {
		if said.hash == c.reply[i].hash {
			reply = max(reply, said.weight)
		}
	}
	weight := reply
	for _, shared := range [][]part{before[:head], before[len(before)-tail:]} {
		for _, p := range shared {
			weight += weightOf(int(p.size))
		}
	}

	isAlike := len(before) == len(after) && earlier.systemOpening.wording == later.systemOpening.wording &&
		earlier.firstOpening.wording == later.firstOpening.wording
	// Requests that share only their start, as those with the same examples do, are not one conversation.
	carriesEnd := head == len(before) || tail >= 2 || tail == 1 && reply > 0 ||
		reply >= weightOf(mostBytesWeighed) || reply > 0 && isAlike && len(before) == 1
	if carriesEnd && (weight >= enoughWeight || isAlike && weight >= enoughIfAlike) {
		return weight
	}
	return 0
}

// commonStart counts the parts that two lists begin with alike.
func commonStart(a, b []part) (n int) {
	for n < min(len(a), len(b)) && a[n].equals(b[n]) {
		n++
	}
	return n
}
