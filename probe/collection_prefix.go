package probe

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"

	"tokbeat/probe/internal/prefix"
	"tokbeat/probe/units"
)

// servedShare is how much of an earlier prompt a cache must serve for a change to have cost nothing worth a finding.
const servedShare = 0.9

// fewCachedShare is how much of an earlier prompt a cache may serve for a finding still to say that it cannot be used.
const fewCachedShare = 0.2

// A promptFingerprint is what a summary keeps of a request, to tell whether a later one continues it.
type promptFingerprint struct {
	hashes *prefix.Fingerprint
	quoted atomic.Pointer[quotedChange] // nil until a finding has been worded from this request
}

// A quotedChange is how a request differs from an earlier one. Its excerpts are empty if either could not be read.
type quotedChange struct {
	earlierID     int
	before, after Excerpt
}

// fingerprintPrompt returns nil until the stream is over, since the server's cached count may yet clear the request.
// A request that was refused has none either: it neither used a cache nor filled one, so its retry is judged instead.
func fingerprintPrompt(r *Report) *promptFingerprint {
	if r.Ending.Kind == Streaming || r.Trace.Response != nil && isErrorStatus(r.Trace.Response.Status) {
		return nil
	}
	reply := prefix.Reply{ID: r.ResponseID, Text: r.Answer}
	if len(r.ToolCalls) > 0 {
		call := r.ToolCalls[0]
		reply.CallID, reply.CallName, reply.CallArguments = call.ID, call.Name, call.Arguments
	}
	if hashes := prefix.New(r.Trace.Header.Request.Body, r.Request.Model, reply); hashes != nil {
		return &promptFingerprint{hashes: hashes}
	}
	return nil
}

// findPrefixChanges takes rows in the order of their starts, and sets Continues in each row that a finding names.
func findPrefixChanges(rows []Row) (findings []CollectionFinding) {
	requests := make([]*prefix.Fingerprint, len(rows))
	for i := range rows {
		if rows[i].prompt != nil {
			requests[i] = rows[i].prompt.hashes
		}
	}
	type place struct {
		conversation int
		change       prefix.Place
	}
	links, findingAt := prefix.Match(requests), map[place]int{}
	for i, link := range links {
		if link.Change.Kind == prefix.Unchanged || isServedAnyway(rows[link.Earlier], rows[i], link.Change) {
			continue
		}
		rows[i].Continues = rows[link.Earlier].Entry
		at := place{link.Conversation, link.Change.Place()}
		if _, isKnown := findingAt[at]; !isKnown {
			findingAt[at], findings = len(findings), append(findings, CollectionFinding{ID: PrefixChanged})
		}
		findings[findingAt[at]].rows = append(findings[findingAt[at]].rows, i)
	}
	for i := range findings {
		wordPrefixChange(&findings[i], rows, links)
	}
	return findings
}

// isServedAnyway reports whether a cache served nearly all that the two prompts could share or, if the server does not
// say, whether it could have.
func isServedAnyway(earlier, later Row, change prefix.Change) bool {
	if !later.Cached.Known || !later.Input.Known || later.Input.Value == 0 {
		return 1-change.Share >= servedShare
	}
	shared := later.Input.Value
	if earlier.Input.Known && earlier.Input.Value > 0 {
		shared = min(shared, earlier.Input.Value)
	}
	return later.Cached.Value >= servedShare*shared
}

// wordPrefixChange describes a finding by the first of its streams.
func wordPrefixChange(finding *CollectionFinding, rows []Row, links []prefix.Link) {
	link := links[finding.rows[0]]
	earlier, later := rows[link.Earlier], rows[finding.rows[0]]
	quoted := quoteChange(earlier, later)
	whose := "its"
	if len(finding.rows) > 1 {
		whose = "their"
	}
	loss := "cannot use the prompt cache"
	if later.Cached.Known && later.Cached.Value > fewCachedShare*earlier.Input.Value && earlier.Input.Known {
		loss = "can use only part of the prompt cache"
	}
	finding.Summary = fmt.Sprintf("%s %s: %s %s.",
		listStreams(rows, finding.rows), loss, whose, link.Change.Describe(quoted.before, quoted.after))
	sentences := []string{
		fmt.Sprintf("#%d continues #%d, but %s.", later.Entry.ID, earlier.Entry.ID,
			link.Change.Locate(quoted.before, quoted.after)),
		compareCachedTokens(earlier, later),
	}
	if earlier.TTFT.Known && later.TTFT.Known {
		sentences = append(sentences,
			fmt.Sprintf("TTFT went from %s to %s.", units.Time(earlier.TTFT.Value), units.Time(later.TTFT.Value)))
	}
	if others := finding.rows[1:]; len(others) > 0 {
		sentences = append(sentences, fmt.Sprintf("It happens again in %s.", listStreams(rows, others)))
	}
	finding.Evidence, finding.Advice = strings.Join(sentences, " "), link.Change.Advice()
}

// quoteChange reopens two streams, and keeps the result in the later one's summary.
func quoteChange(earlier, later Row) *quotedChange {
	if kept := later.prompt.quoted.Load(); kept != nil && kept.earlierID == earlier.Entry.ID {
		return kept
	}
	quoted := &quotedChange{earlierID: earlier.Entry.ID}
	before, beforeErr := earlier.Entry.Trace()
	after, afterErr := later.Entry.Trace()
	if cmp.Or(beforeErr, afterErr) == nil {
		quoted.before, quoted.after, _ = ComparePrompts(before.Header.Request, after.Header.Request)
	}
	later.prompt.quoted.Store(quoted)
	return quoted
}

func compareCachedTokens(earlier, later Row) string {
	if !earlier.Cached.Known && !later.Cached.Known {
		return "The server reported no count of cached tokens."
	}
	cached := func(row Row) string {
		switch {
		case !row.Cached.Known:
			return "no count"
		case !row.Input.Known:
			return fmt.Sprintf("%.0f", row.Cached.Value)
		}
		return fmt.Sprintf("%.0f of %.0f", row.Cached.Value, row.Input.Value)
	}
	return fmt.Sprintf("Cached tokens went from %s to %s.", cached(earlier), cached(later))
}
