package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
)

// A timedEvent is an event and its time in milliseconds.
type timedEvent struct {
	at   int
	text string
}

// A replyTemplate is how a dialect writes a reply. In its events, <ID> stands for the reply's id, <W> for its word,
// <N> for the event's number, and <T> for a number that rises every 200 ms.
type replyTemplate struct {
	opening []string
	word    string
	closing []string
}

var (
	chatTemplate = replyTemplate{nil, `{"id":"<ID>","choices":[{"delta":{"content":" <W>"}}]}`,
		[]string{`{"id":"<ID>","choices":[{"delta":{},"finish_reason":"stop"}]}`, "[DONE]"}}
	templates = map[string]replyTemplate{
		"chat": chatTemplate,
		"chat with a role and usage": {[]string{`{"id":"<ID>","choices":[{"delta":{"role":"assistant"}}]}`},
			chatTemplate.word,
			[]string{chatTemplate.closing[0], `{"id":"<ID>","choices":[],"usage":{"completion_tokens":12}}`, "[DONE]"}},
		"completions": {nil, `{"id":"<ID>","choices":[{"text":" <W>"}]}`,
			[]string{`{"id":"<ID>","choices":[{"text":"","finish_reason":"stop"}]}`, "[DONE]"}},
		"gemini": {nil, `{"responseId":"<ID>","candidates":[{"content":{"parts":[{"text":" <W>"}]}}]}`,
			[]string{`{"responseId":"<ID>","candidates":[{"finishReason":"STOP"}]}`}},
		"responses": {[]string{`{"type":"response.created","response":{"id":"<ID>"}}`},
			`{"type":"response.output_text.delta","item_id":"m<ID>","delta":" <W>"}`,
			[]string{`{"type":"response.completed","response":{"id":"<ID>",` +
				`"status":"completed","output":[{"id":"m<ID>"}]}}`}},
	}
)

// reply has twelve words 50 ms apart, which is 20 tokens a second. Its other events are 10 ms apart.
func (s replyTemplate) reply(word string, start int) (events []timedEvent) {
	add := func(at int, text string) {
		fields := strings.NewReplacer("<ID>", word, "<W>", word,
			"<N>", fmt.Sprint(len(events)), "<T>", fmt.Sprint(at/200))
		events = append(events, timedEvent{at, fields.Replace(text)})
	}
	for _, text := range s.opening {
		add(start-10, text)
	}
	for i := range 12 {
		add(start+50*i, s.word)
	}
	for i, text := range s.closing {
		add(start+560+10*i, text)
	}
	return events
}

func (s replyTemplate) withID(id string) replyTemplate {
	replace := func(texts ...string) (replaced []string) {
		for _, text := range texts {
			replaced = append(replaced, strings.ReplaceAll(text, "<ID>", id))
		}
		return replaced
	}
	return replyTemplate{replace(s.opening...), replace(s.word)[0], replace(s.closing...)}
}

func logOf(replies ...[]timedEvent) (log string) {
	events := slices.Concat(replies...)
	slices.SortStableFunc(events, func(a, b timedEvent) int { return a.at - b.at })
	for _, e := range events {
		log += fmt.Sprintf("%d data: %s\n", 1767000000000+e.at, e.text)
	}
	return log
}

// wholeReplies names the streams that have twelve of one word 50 ms apart, and an ending.
// Any other stream must be a fragment of one reply.
func wholeReplies(t *testing.T, log string) (words string) {
	t.Helper()
	traces, err := Read(strings.NewReader(log), "f", Options{})
	if err != nil {
		return err.Error()
	}
	for _, trace := range traces {
		r := probe.Inspect(trace).Report()
		all := strings.Fields(r.Answer)
		isEven := !slices.ContainsFunc(r.Gaps.Samples, func(gap float64) bool { return gap != 50 })
		if len(slices.Compact(slices.Clone(all))) > 1 || !isEven {
			t.Errorf("merged: %q, with gaps of %v", r.Answer, r.Gaps.Samples)
		} else if len(all) == 12 && r.Ending.Kind == probe.Complete {
			words += all[0] + " "
		}
	}
	return strings.TrimSpace(words)
}

func TestInterleavedRepliesArePartedAmongFragments(t *testing.T) {
	for name, s := range templates {
		t.Run(name, func(t *testing.T) {
			replies := [][]timedEvent{s.reply("sea", 1000), s.reply("sun", 1015), s.reply("sky", 1032)}
			for at := 903; at < 1800; at += 37 {
				for words := range 3 {
					tail := s.reply("end", at-560)[len(s.opening)+12-words:]
					head := s.reply("new", at+8)[:len(s.opening)+words]
					if name == "responses" {
						head = nil // Only a response's last event says which items are its own.
					}
					for _, fragments := range [][][]timedEvent{{tail}, {head}, {tail, head}} {
						if got := wholeReplies(t, logOf(append(fragments, replies...)...)); got != "sea sun sky" {
							t.Fatalf("%d words at %d ms: %s", words, at, got)
						}
					}
				}
			}
		})
	}
}

func TestOneReplyWhoseIDChangesStaysWhole(t *testing.T) {
	ownFinish := chatTemplate
	ownFinish.closing = chatTemplate.withID("<ID>2").closing
	for name, s := range map[string]replyTemplate{
		"in each event":      chatTemplate.withID("<ID><N>"),
		"with a role":        templates["chat with a role and usage"].withID("<ID><N>"),
		"in Gemini's":        templates["gemini"].withID("<ID><N>"),
		"with the clock":     chatTemplate.withID("<T>"),
		"in the finish only": ownFinish,
		"never":              chatTemplate.withID("same"),
	} {
		if got := wholeReplies(t, logOf(s.reply("sea", 1150), s.reply("sun", 5150))); got != "sea sun" {
			t.Errorf("%s, one after another: %s", name, got)
		}
	}
	changing := chatTemplate.withID("<ID><N>").reply("sea", 1000)
	log := logOf(changing, chatTemplate.reply("sun", 3000), chatTemplate.reply("sky", 3025))
	if got := wholeReplies(t, log); got != "sea sun sky" {
		t.Errorf("before two that keep theirs: %s", got)
	}
}

func TestRepliesThatCannotBePartedAreRefused(t *testing.T) {
	anthropic := replyTemplate{[]string{`{"type":"message_start","message":{}}`},
		`{"type":"content_block_delta","delta":{"type":"text_delta","text":" <W>"}}`,
		[]string{`{"type":"message_stop"}`}}
	ollama := replyTemplate{
		word:    `{"response":" <W>","done":false}`,
		closing: []string{`{"response":"","done":true,"eval_count":12}`},
	}
	for name, s := range map[string]replyTemplate{
		"no id":             chatTemplate.withID(""),
		"one id for all":    chatTemplate.withID("same"),
		"an id each event":  chatTemplate.withID("<ID><N>"),
		"no id, and a role": templates["chat with a role and usage"].withID(""),
		"Anthropic":         anthropic,
		"Ollama":            ollama,
	} {
		for _, later := range []int{5, 25, 125, 325} {
			got := wholeReplies(t, logOf(s.reply("sea", 1000), s.reply("sun", 1000+later)))
			if !strings.Contains(got, "no id to part") {
				t.Errorf("%s, %d ms apart: %q", name, later, got)
			}
		}
		if got := wholeReplies(t, logOf(s.reply("sea", 1000), s.reply("sun", 1650))); got != "sea sun" {
			t.Errorf("%s, one after another: %q", name, got)
		}
	}
	for name, log := range map[string]string{
		"a tail":    logOf(anthropic.reply("end", 625)[8:], anthropic.reply("sea", 1000)),
		"two heads": logOf(anthropic.reply("sea", 1000)[:9], anthropic.reply("sun", 1025)[:9]),
	} {
		if got := wholeReplies(t, log); !strings.Contains(got, "no id to part") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestDeltasInAnInterleavedLogAddUp(t *testing.T) {
	events := slices.Concat(chatTemplate.reply("sea", 1000), chatTemplate.reply("sun", 1015))
	slices.SortStableFunc(events, func(a, b timedEvent) int { return a.at - b.at })
	log, before := "", 0
	for _, e := range events {
		log, before = log+fmt.Sprintf("+%dms data: %s\n", e.at-before, e.text), e.at
	}
	if got := wholeReplies(t, log); got != "sea sun" {
		t.Error(got)
	}
}

func TestTheEndOfAnotherReplyIsNoEmptyAnswer(t *testing.T) {
	r := imported(t, logOf(chatTemplate.reply("end", 0)[12:], chatTemplate.reply("sea", 1000)), Options{})
	if !hasRemark(r, "1 other stream with no text in the file, the first at line 1") {
		t.Errorf("%q", r.Remarks)
	}
}

// twoAtOnce writes two replies of four words, 40 ms apart in each. <R> is 1 or 2, and <W> is a word of that reply.
func twoAtOnce(format string) (log string) {
	for i, word := range strings.Fields("a w b x c y d z") {
		fields := strings.NewReplacer("<T>", fmt.Sprintf("09:15:02.%03d", 20*i), "<R>", fmt.Sprint(1+i%2), "<W>", word)
		log += fields.Replace(format) + "\n"
	}
	return log
}

func TestTagsPartRepliesThatHaveNoID(t *testing.T) {
	const (
		ollama = `{"response":" <W>","done":false}`
		cut    = "a b c d [40 40 40] truncated | w x y z [40 40 40] truncated"
		open   = "a b c d [40 40 40] unknown | w x y z [40 40 40] unknown"
		single = "a w b x c y d z [20 20 20 20 20 20 20] unknown"
		doubt  = `f:2: the lines of several replies may be mixed here, as "[worker-1]" and "[worker-2]" take turns; ` +
			"pass --interleaved yes"
	)
	byThread := twoAtOnce("[<T>] [worker-<R>] " + ollama)
	checkCases(t, map[string]fileCase{
		"their models":      {twoAtOnce(`<T> {"model":"m<R>","response":" <W>","done":false}`), cut, ""},
		"a logger's words":  {twoAtOnce("<T> request_id=r<R> " + ollama), cut, ""},
		"a logger's record": {twoAtOnce(`{"ts":"<T>","req_id":<R>,"event":` + ollama + "}"), cut, ""},
		"an app's own id":   {twoAtOnce(`<T> data: {"id":"r<R>","token":" <W>"}`), open, ""},
		"plain text":        {twoAtOnce("<T> req-<R> ' <W>'"), open, ""},
		"an id each event":  {twoAtOnce(`<T> {"id":"<W>","token":" <W>"}`), single, ""},
		"threads":           {byThread, doubt, ""},
	})
	for choice, want := range map[string]int{"yes": 2, "no": 1} {
		if traces, err := Read(strings.NewReader(byThread), "f", Options{Interleaved: choice}); len(traces) != want {
			t.Errorf("--interleaved %s: %d streams, %v", choice, len(traces), err)
		}
	}
}
