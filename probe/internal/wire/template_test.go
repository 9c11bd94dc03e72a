package wire

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tokbeat/probe/internal/seeded"
)

const chatEvent = `{"id":"a","choices":[{"delta":{"content":"first"}}],"usage":null,"obfuscation":"xyz"}`

// chatEventEdits each replace a part of chatEvent.
var chatEventEdits = map[string]struct {
	old, replacement string
	stillMatches     bool
}{
	"other text":     {"first", `s\u00e9c\"ond`, true},
	"one letter":     {"first", "a", true},
	"other padding":  {"xyz", "", true},
	"another id":     {`"a"`, `"b"`, false},
	"no text":        {"first", "", false},
	"null for text":  {`"first"`, "null", false},
	"a bad escape":   {"first", `\x`, false},
	"a raw tab":      {"first", "\t", false},
	"a second field": {`first`, `a","refusal":"b`, false},
	"usage":          {"null", `{"completion_tokens":1}`, false},
	"more after it":  {`"xyz"}`, `"xyz"}}`, false},
	"cut":            {`z"}`, "", false},
}

func decodeAll(d *Decoder, events ...string) {
	for _, event := range events {
		_ = d.Decode(Frame{Data: event}, SSE, &Decoded{}) // none is near a limit
	}
}

func TestWhatMatchesATemplate(t *testing.T) {
	for _, field := range []string{"content", "reasoning_content"} {
		event := strings.Replace(chatEvent, "content", field, 1)
		for name, edit := range chatEventEdits {
			d := NewDecoder(nil)
			decodeAll(d, event)
			edited := strings.Replace(event, edit.old, edit.replacement, 1)
			if got := d.template.match(edited, &Decoded{}); got != edit.stillMatches {
				t.Errorf("%s, %s: match is %v", field, name, got)
			}
		}
	}
}

func TestLearningSlowsDownWhileNothingMatches(t *testing.T) {
	d := NewDecoder(nil)
	var learnedFrom []int
	for n := 1; n <= 130; n++ {
		event := strings.Replace(chatEvent, `"a"`, fmt.Sprint(n), 1)
		decodeAll(d, event)
		if template := d.template; template.match(event, &Decoded{}) {
			learnedFrom = append(learnedFrom, n)
		}
	}
	if want := []int{1, 2, 3, 4, 64, 128}; !reflect.DeepEqual(learnedFrom, want) {
		t.Errorf("templates were learned from events %v, want %v", learnedFrom, want)
	}
}

func TestAMatchRestoresPromptLearning(t *testing.T) {
	d := NewDecoder(nil)
	for id := range 10 {
		event := strings.Replace(chatEvent, `"a"`, fmt.Sprint(id), 1)
		decodeAll(d, event, event)
		if template := d.template; template.misses != 0 || !template.match(event, &Decoded{}) {
			t.Fatalf("the second event with id %d did not match the first", id)
		}
	}
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Fatalf(format string, args ...any)
}

// compareWithParser decodes frames with templates and without, and fails at the first difference in a message or in
// what the decoders know. It returns how many frames matched a template.
func compareWithParser(t failer, newDecoder func() *Decoder, frames []Frame) (matched int) {
	fast, full := newDecoder(), newDecoder()
	for i, frame := range frames {
		if template := fast.template; frame.Name == "" && template.match(frame.Data, &Decoded{}) {
			matched++
		}
		var got, want Decoded
		gotErr, wantErr := fast.Decode(frame, SSE, &got), full.Decode(frame, SSE, &want)
		full.template = eventTemplate{}
		if !reflect.DeepEqual(got, want) || (gotErr == nil) != (wantErr == nil) {
			t.Fatalf("event %d of %+v\nwith a template: %+v\nwithout: %+v", i, frames, got, want)
		}
		state := *fast
		state.template = eventTemplate{}
		if !reflect.DeepEqual(state, *full) {
			t.Fatalf("after event %d of %+v\nwith a template: %+v\nwithout: %+v", i, frames, state, *full)
		}
	}
	return matched
}

func detectingDecoder() *Decoder { return NewDecoder(nil) }

func framesOf(events ...string) (frames []Frame) {
	for _, event := range events {
		frames = append(frames, Frame{Data: event})
	}
	return frames
}

// misleadingStreams have an event that looks like the one before it, and whose text is not all that it says.
var misleadingStreams = map[string][]string{
	"a count of tokens that only the longer text can hold": {
		`{"choices":[{"delta":{"content":"a"},"token_ids":[1,2,3,4]}]}`,
		`{"choices":[{"delta":{"content":"longer"},"token_ids":[1,2,3,4]}]}`,
	},
	"a figure that another event changed in between": {
		`{"choices":[{"delta":{"content":"a"}}],"usage":{"prompt_tokens":5}}`,
		`{"choices":[],"usage":{"prompt_tokens":7}}`,
		`{"choices":[{"delta":{"content":"b"}}],"usage":{"prompt_tokens":5}}`,
	},
	"text of a choice that turned out not to be the first": {
		`{"choices":[{"index":1,"delta":{"content":"a"}},{"index":0,"delta":{}}]}`,
		`{"choices":[{"index":1,"delta":{"content":"b"}},{"index":0,"delta":{}}]}`,
	},
	"text beside a tool call": {
		`{"choices":[{"delta":{"content":"a","tool_calls":[{"function":{"name":"f","arguments":"1"}}]}}]}`,
		`{"choices":[{"delta":{"content":"b","tool_calls":[{"function":{"name":"f","arguments":"1"}}]}}]}`,
	},
	"a key twice": {
		`{"choices":[{"delta":{"content":"x"},"delta":{"content":"one"}}]}`,
		`{"choices":[{"delta":{"content":"y"},"delta":{"content":"one"}}]}`,
	},
}

func TestTemplatesAgreeWithTheParserOnMisleadingStreams(t *testing.T) {
	for name, events := range misleadingStreams {
		t.Run(name, func(t *testing.T) { compareWithParser(t, detectingDecoder, framesOf(events...)) })
	}
}

// The layouts that drawLayout makes hold these in place of the values that differ from event to event.
const textSlot, paddingSlot, idSlot = "<text>", "<padding>", "<id>"

// These are the members that an event, a choice and a delta may have beside the one that leads to the text.
var (
	eventMembers = []string{
		`"id":"a"`, `"id":` + idSlot, `"model":"m"`, `"model":` + textSlot, `"object":"chat.completion.chunk"`,
		`"obfuscation":` + paddingSlot, `"obfuscation":` + paddingSlot, `"obfuscation":null`, `"choices":null`,
		`"usage":null`, `"usage":{"prompt_tokens":5}`, `"usage":{"prompt_tokens":7}`, `"error":null`, `"error":"no"`,
		`"usage":{"completion_tokens":` + idSlot + `}`, `"timings":{"prompt_n":2,"cache_n":1}`, `"choices":[]`,
	}
	choiceMembers = []string{
		`"index":0`, `"index":1`, `"index":2`, `"index":` + idSlot, `"finish_reason":null`, `"finish_reason":"stop"`,
		`"logprobs":null`, `"token_ids":[1]`, `"token_ids":[1,2,3,4]`, `"delta":null`, `"delta":{"content":"one"}`,
		`"text":` + textSlot, `"message":{"content":"whole"}`,
	}
	deltaMembers = []string{
		`"role":"assistant"`, `"content":null`, `"content":""`, `"content":"two"`, `"c\u006fntent":` + textSlot,
		`"reasoning_content":null`, `"reasoning_content":""`, `"reasoning":` + textSlot, `"refusal":null`,
		`"reasoning_details":[{"summary":"s"}]`, `"images":[1]`, `"tool_calls":[]`,
		`"tool_calls":[{"index":0,"function":{"name":"f"}}]`, `"tool_calls":[{"function":{"arguments":"{"}}]`,
		`"tool_calls":[{"index":0,"function":{"name":"f","arguments":"{"}}]`,
	}
	textMembers = []string{`"content":` + textSlot, `"content" : ` + textSlot, `"reasoning_content":` + textSlot}

	// stringPieces make up the content of a JSON string.
	stringPieces = []string{
		"a", "one", " word", "é", "漢", "🙂", "\u2028", "\xff", "\x7f", "{", "]",
		`\n`, `\"`, `\\`, `\/`, `\u00e9`, `\u0000`, `\ud83d\ude42`, `\ud83d`, `\ude42`,
	}
	// oddValues stand where a string with some text should.
	oddValues = []string{"null", `""`, "1", "", `"\x"`, `"\u12"`, `"\"`, "\"\t\"", `"a","refusal":"b"`}
)

// drawObject makes an object of one member and a few others, in any order. A key may come twice.
func drawObject(t *rapid.T, member string, others []string) string {
	members := append(rapid.SliceOfN(rapid.SampledFrom(others), 0, 2).Draw(t, "members"), member)
	return "{" + strings.Join(rapid.Permutation(members).Draw(t, "order"), ",") + "}"
}

func drawLayout(t *rapid.T) string {
	delta := drawObject(t, rapid.SampledFrom(textMembers).Draw(t, "text member"), deltaMembers)
	choices := drawObject(t, `"delta":`+delta, choiceMembers)
	if rapid.IntRange(0, 5).Draw(t, "second choice") == 5 {
		choices += "," + drawObject(t, `"delta":{}`, choiceMembers)
	}
	return drawObject(t, `"choices":[`+choices+`]`, eventMembers)
}

func drawValue(t *rapid.T) string {
	if rapid.IntRange(0, 9).Draw(t, "odd") == 5 {
		return rapid.SampledFrom(oddValues).Draw(t, "odd value")
	}
	return `"` + strings.Join(rapid.SliceOfN(rapid.SampledFrom(stringPieces), 1, 3).Draw(t, "pieces"), "") + `"`
}

// drawStream makes runs of events. The events of a run share a layout, which a later run may return to.
func drawStream(t *rapid.T) (frames []Frame) {
	layouts := rapid.SliceOfN(rapid.Custom(drawLayout), 1, 3).Draw(t, "layouts")
	for range 5 {
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		name := rapid.SampledFrom([]string{"", "", "", "", "", "chunk", "error"}).Draw(t, "event name")
		for range rapid.IntRange(1, 6).Draw(t, "run") {
			id := fmt.Sprint(rapid.IntRange(0, 2).Draw(t, "id"))
			slots := strings.NewReplacer(textSlot, drawValue(t), paddingSlot, drawValue(t), idSlot, id)
			frames = append(frames, Frame{Name: name, Data: slots.Replace(layout)})
		}
	}
	return frames
}

func TestTemplatesAgreeWithTheParser(t *testing.T) {
	secondOfSeveralChoices := func() *Decoder { return (&Decoder{choices: choices{read: 1}}).Restarted() }
	namedDialect := func() *Decoder { return NewDecoder(&openAIChat) }
	var events, matched int
	seeded.Check(t, func(t *rapid.T) {
		for range 5 {
			frames := drawStream(t)
			events += len(frames)
			matched += compareWithParser(t, detectingDecoder, frames)
			compareWithParser(t, namedDialect, frames)
			compareWithParser(t, secondOfSeveralChoices, frames)
		}
	})
	if matched < events/20 {
		t.Errorf("only %d of %d events matched a template, so the comparison shows little", matched, events)
	}
}

func FuzzTemplatesAgreeWithTheParser(f *testing.F) {
	for _, edit := range chatEventEdits {
		f.Add(chatEvent, "", strings.Replace(chatEvent, edit.old, edit.replacement, 1))
	}
	for _, events := range misleadingStreams {
		f.Add(events[0], events[1], events[len(events)-1])
	}
	f.Fuzz(func(t *testing.T, first, second, third string) {
		compareWithParser(t, detectingDecoder, framesOf(first, second, third))
	})
}

// BenchmarkChatEvent decodes events as OpenAI sends them. With a new id in each, no template ever matches.
func BenchmarkChatEvent(b *testing.B) {
	const layout = `{"id":"chatcmpl-C9x2Lk7Qw3Zr8Tn5Vb1Hm4Yd%05d","object":"chat.completion.chunk",` +
		`"created":1760000000,"model":"gpt-4o-2024-08-06","service_tier":"default",` +
		`"system_fingerprint":"fp_cbf1785567","choices":[{"index":0,"delta":{"content":" w%d"},"logprobs":null,` +
		`"finish_reason":null}],"usage":null,"obfuscation":"%x"}`
	for _, c := range []struct {
		name      string
		idStep    int
		eventName string // only an event without a name is tried against a template
	}{
		{name: "template"},
		{name: "parser", eventName: "chunk"},
		{name: "new ids", idStep: 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			frames := make([]Frame, 1000)
			for i := range frames {
				frames[i] = Frame{Name: c.eventName, Data: fmt.Sprintf(layout, i*c.idStep, i, i*i)}
			}
			d, m := NewDecoder(nil), &Decoded{}
			for i := 0; b.Loop(); i++ {
				if err := d.Decode(frames[i%len(frames)], SSE, m); err != nil || m.Kind != Answer {
					b.Fatal(m.Kind, err)
				}
			}
		})
	}
}
