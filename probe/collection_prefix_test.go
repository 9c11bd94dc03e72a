package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// A chatTurn is one request of a conversation, with the server's counts of its prompt if input is not 0.
type chatTurn struct {
	system        string
	questions     int
	input, cached int
	ttft          time.Duration
}

func (c chatTurn) trace(topic string) Trace {
	answer := func(n int) string { return fmt.Sprintf("This is the answer to question %d about %s.", n, topic) }
	messages := []map[string]string{{"role": "system", "content": c.system}}
	for n := 1; n <= c.questions; n++ {
		messages = append(messages,
			map[string]string{"role": "user", "content": fmt.Sprint("Question ", n, " on ", topic)},
			map[string]string{"role": "assistant", "content": answer(n)})
	}
	body, _ := json.Marshal(map[string]any{"model": "m", "messages": messages[:len(messages)-1]})
	usage := ""
	if c.input > 0 {
		usage = fmt.Sprintf(`,"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}`,
			c.input, c.cached)
	}
	reply := `data: {"choices":[{"delta":{"content":"` + answer(c.questions) + `"},"finish_reason":"stop"}]` + usage +
		"}\n\ndata: [DONE]\n\n"
	return Trace{
		Header: Header{Request: Request{Body: string(body)}},
		Reads:  []Read{{At: c.ttft, Data: reply}}, End: &End{At: c.ttft, Cause: EOF},
	}
}

// chatCollection loads some traces, and calls reopen each time that one is read after that.
func chatCollection(t *testing.T, reopen func() error, traces ...Trace) *Collection {
	t.Helper()
	c, isLoaded := &Collection{}, false
	for i, trace := range traces {
		c.AddStored(Entry{Name: fmt.Sprint("call ", i+1)}, func() (Trace, error) {
			if isLoaded && reopen != nil {
				return trace, reopen()
			}
			return trace, nil
		})
	}
	if err := c.Load(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	isLoaded = true
	return c
}

const clockAt17, clockAt31 = "Be brief. It is 12:04:17 now.", "Be brief. It is 12:04:31 now."

func TestAChangedPrefixIsWordedOnce(t *testing.T) {
	reopened := 0
	c := chatCollection(t, func() error { reopened++; return nil },
		chatTurn{clockAt17, 1, 500, 0, 300 * time.Millisecond}.trace("tides"),
		chatTurn{clockAt17, 2, 3000, 448, 400 * time.Millisecond}.trace("tides"),
		chatTurn{clockAt31, 3, 6000, 0, 1500 * time.Millisecond}.trace("tides"),
		chatTurn{clockAt31, 4, 9000, 5952, 450 * time.Millisecond}.trace("tides"))
	c.Report()
	r := c.Report()
	if len(r.Findings) != 1 || reopened != 2 {
		t.Fatalf("%d streams were reopened for %+v", reopened, r.Findings)
	}
	f := r.Findings[0]
	if f.ID != PrefixChanged || !slices.Equal(f.Streams, []string{"call 3"}) ||
		f.Summary != `#3 cannot use the prompt cache: its system prompt differs at "12:04:31".` ||
		f.Evidence != `#3 continues #2, but first differs from it in the system prompt (messages.0): `+
			`"Be brief. It is 12:04:17 now." became "Be brief. It is 12:04:31 now.". `+
			`Cached tokens went from 448 of 3000 to 0 of 6000. TTFT went from 400 ms to 1.50 s.` {
		t.Errorf("got %+v", f)
	}
	if r.Rows[2].Continues != r.Rows[1].Entry || r.Rows[3].Continues != nil {
		t.Errorf("the rows continue %v and %v", r.Rows[2].Continues, r.Rows[3].Continues)
	}
}

func TestEachConversationHasOneFindingForOnePlace(t *testing.T) {
	var traces []Trace
	for n := 1; n <= 3; n++ {
		turn := chatTurn{system: fmt.Sprintf("It is 12:0%d.", n), questions: n}
		traces = append(traces, turn.trace("tides"), turn.trace("bread"))
	}
	findings := chatCollection(t, func() error { return errors.New("gone") }, traces...).Report().Findings
	if len(findings) != 2 || !slices.Equal(findings[1].Streams, []string{"call 4", "call 6"}) {
		t.Fatalf("got %+v", findings)
	}
	if f := findings[0]; f.Summary != "#3 and #5 cannot use the prompt cache: their system prompt differs." ||
		!strings.Contains(f.Evidence, "which cannot be quoted. The server reported no count of cached tokens.") {
		t.Errorf("got %+v", f)
	}
}

func TestAChangeIsNoFindingIfTheCacheServedNineTenths(t *testing.T) {
	for cached, want := range map[int]int{899: 1, 900: 0} {
		c := chatCollection(t, nil, chatTurn{clockAt17, 1, 1000, 0, 1}.trace("tides"),
			chatTurn{clockAt31, 2, 5000, cached, 1}.trace("tides"))
		if got := c.Report().Findings; len(got) != want {
			t.Errorf("with %d cached tokens, got %+v", cached, got)
		}
	}
}

func TestARefusedRequestLeavesTheFindingToItsRetry(t *testing.T) {
	retry := chatTurn{system: clockAt31, questions: 2}.trace("tides")
	refused := Trace{Header: retry.Header, Response: &Response{Status: 429}, End: &End{Cause: EOF}}
	c := chatCollection(t, nil, chatTurn{system: clockAt17, questions: 1}.trace("tides"), refused, retry, retry)
	if got := c.Report().Findings; len(got) != 1 || !slices.Equal(got[0].Streams, []string{"call 3"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAComparisonOfPromptsHoldsNeitherRequestsCredentials(t *testing.T) {
	const first, second = "Zq81LmXw4fQz", "Pv27RtYu9kHs"
	request := func(key, clock string) Request {
		return Request{
			Headers: map[string]string{"x-api-key": key},
			Body:    `{"system":"` + first + " " + clock + " " + second + `","prompt":"Hi"}`,
		}
	}
	before, after, _ := ComparePrompts(request(first, "1:00"), request(second, "2:00"))
	if got := fmt.Sprint(before, after); after.Changed != "2:00" || strings.ContainsAny(got, "ZP") {
		t.Errorf("got %s", got)
	}
}
