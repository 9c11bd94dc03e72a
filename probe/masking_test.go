package probe

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"
)

const (
	keyStart = "sk-"
	keyRest  = "Zq81/vB7+kLm2=Xw9Pd4"
	testKey  = keyStart + keyRest
)

func withoutKeys(trace Trace) *Report {
	var stream Stream
	trace.Play(WithoutCredentials(&stream))
	return stream.Report()
}

// everything is all that a report or a recording could show.
func everything(r *Report) string {
	encoded, _ := json.Marshal(r)
	trace := r.Trace
	return fmt.Sprint(string(encoded), trace.Header, trace.Response, joinReads(trace.Reads), trace.End.Detail)
}

func leaks(text string) bool {
	return containsAny(text, "Zq81", "kLm2", "Xw9Pd4")
}

func TestAKeyIsFoundWhereverItWasSentAndHoweverItComesBack(t *testing.T) {
	header := func(name, value string) Request { return Request{Headers: map[string]string{name: value}} }
	body := func(template string) Request { return Request{Body: strings.ReplaceAll(template, "KEY", testKey)} }
	requests := []Request{
		{URL: "http://host/v1?k=" + url.QueryEscape(testKey)}, {URL: "http://host/v1?a=1&k=" + testKey},
		header("Authorization", "Token "+testKey), header("Authorization", `Custom id="7", key="`+testKey+`"`),
		header("X-Upstream", "Bearer "+testKey), header("X-Anything", testKey),
		header("Cookie", `theme=dark;sid="`+url.QueryEscape(testKey)+`"`),
		body(`{"openaiApiKey":"KEY"}`), body(`{"clientSecret":"KEY"}`), body(`{"api_keys":["KEY"]}`),
		body(`{"api_keys":{"openai":"KEY"}}`),
		body(`{"data_sources":[{"authentication":{"type":"api_key","key":"KEY"}}]}`),
		body(`{"tools":[{"extraHeaders":{"X-Tenant":"KEY"}}]}`), body(`{"groq_key":"KEY"}`),
		body(`{"messages":[{"tool_calls":[{"function":{"arguments":"{\"apiKey\":\"KEY\"}"}}]}]}`),
	}
	echoes := []string{
		testKey, url.QueryEscape(testKey), `sk-Zq81%2fvB7%252BkLm2%3dXw9Pd4`,
		`sk-Zq81\/vB7\u002BkLm2\u003dXw9Pd4`, `sk-Zq81\\\/vB7+kLm2=Xw9Pd4`, `sk-Zq81&#x2F;vB7&#43;kLm2=Xw9Pd4`,
	}
	replies := map[int]string{200: sse(`{"error":{"message":"bad ECHO."}}`), 401: `{"error":"bad ECHO."}`}
	for _, request := range requests {
		for _, echo := range echoes {
			for status, reply := range replies {
				trace := Trace{
					Header:   Header{Request: request, Note: "with " + testKey},
					Response: &Response{Status: status},
					End:      &End{Cause: EOF},
				}
				for _, c := range []byte(strings.Replace(reply, "ECHO", echo, 1)) {
					trace.Reads = append(trace.Reads, Read{Data: string(c)})
				}
				r := withoutKeys(trace)
				isMasked := !leaks(everything(r)) && strings.Contains(r.Ending.Detail, "bad ***")
				if !isMasked || len(r.Trace.Reads) != len(trace.Reads) {
					t.Fatalf("%+v, echoed as %s with %d:\n%s", request, echo, status, everything(r))
				}
			}
		}
	}
}

// sameFigures compares all of two reports but their text and their remarks.
func sameFigures(t *testing.T, name string, got, want *Report) {
	t.Helper()
	figuresOf := func(r *Report) string {
		counts := make([]int, r.Counts.Events)
		for i := range counts {
			counts[i] = r.Event(i).Tokens
		}
		return fmt.Sprint(r.Dialect, r.Metrics, r.Tokens, r.Counts, r.Ending, r.ITL.Samples, counts, findingIDs(r))
	}
	if figuresOf(got) != figuresOf(want) {
		t.Errorf("%s:\n got %s\nwant %s", name, figuresOf(got), figuresOf(want))
	}
}

func TestMaskingLeavesOrdinaryWordsAndTheProtocolAlone(t *testing.T) {
	const (
		model = "llama3-70b-v20240806"
		event = `{"object":"chat.completion.chunk","created":1760000000,"model":"` + model + `",` +
			`"choices":[{"delta":{"reasoning_content":"WORD"}}]}`
	)
	type headers = map[string]string
	r := newReply().each(10, 100, event).
		say(400, "My reasoning on ethereum, for customer-support: accepted.").event(410, chatFinish("content_filter"))
	want := r.done()
	const schema = `{"messages":[{"input":{"token":"ethereum","key":"Enter"}}],"prompt_cache_key":"a1b2c3d4e5f6",` +
		`"tools":[{"properties":{"api_key":{"type":"string","description":"the key"}}}]}`
	for _, request := range []Request{
		{Headers: headers{
			"Helicone-Session-Name": "reasoning", "X-Team": "customer-support", "Cookie": "consent=accepted",
		}},
		{Headers: headers{"X-Model": model}, URL: "http://host/?model=" + model},
		{Headers: headers{"Authorization": "Bearer reasoning_content", "X-Api-Key": "chat.completion.chunk"}},
		{Headers: headers{"Authorization": "Bearer 1760000000", "X-Api-Key": "content_filter", "Api-Key": "reasoning"}},
		{Body: schema},
	} {
		r.Header.Request = request
		got := withoutKeys(r.Trace)
		sameFigures(t, fmt.Sprint(request), got, want)
		isUnchanged := reflect.DeepEqual(got.Trace.Reads, r.Reads) && got.Trace.Header.Request.Body == request.Body
		if !isUnchanged || len(got.Remarks) > 0 {
			t.Errorf("%+v changed something: %s", request, everything(got))
		}
	}
}

func TestMaskingChangesNoCountAndSaysWhatItDid(t *testing.T) {
	spelled := newReply().say(100, "It is")
	for i, piece := range strings.Split(` sk|-|Z|q|81|/|v|B|7|+|k|L|m|2|=|X|w|9|P|d|4.`, "|") {
		spelled.say(float64(125+25*i), piece).raw(float64(130+25*i), ": ping\n\n")
	}
	frames := bedrockFrames(
		"contentBlockDelta", `{"delta":{"text":"It is `+testKey+`."}}`,
		"contentBlockDelta", `{"delta":{"text":" Or `+testKey[:9]+`"}}`,
		"contentBlockDelta", `{"delta":{"text":"`+testKey[9:]+`."}}`,
		"messageStop", `{"stopReason":"end_turn"}`,
	)
	binary := newReply()
	for i := range frames {
		binary.raw(float64(i), frames[i:i+1])
	}
	const claude = `{"type":"content_block_delta","delta":{"type":"text_delta","text":"TEXT"}}`
	// inPieces sends the key in three events, the last two of which have all the text so far if it is cumulative.
	inPieces := func(event string, isCumulative bool, frame func(...string) string) *reply {
		r, soFar := newReply(), ""
		for i, piece := range []string{"It is " + testKey[:9], testKey[9:16], testKey[16:] + ".", " Or " + testKey} {
			if soFar += piece; isCumulative {
				piece = soFar
			}
			body := frame(strings.Replace(event, "TEXT", piece, 1))
			r.raw(float64(10*i), body[:len(body)-9]).raw(float64(10*i+1), body[len(body)-9:])
		}
		return r
	}
	whole := newReply().answer(5, 100, 25).say(225, " is "+testKey+".").answer(5, 250, 25)
	for name, r := range map[string]*reply{
		"in one event":             whole.event(400, "[DONE]"),
		"a token at a time":        spelled.event(900, "[DONE]"),
		"in binary frames":         binary,
		"in base64":                inPieces(claude, false, invokeFrames),
		"in base64, in no dialect": inPieces(`{"generation":"TEXT"}`, false, invokeFrames),
		"in no dialect":            inPieces(`{"id":"a","answer":"TEXT"}`, false, sse),
		"in bare strings":          inPieces(`"TEXT"`, false, sse),
		"in cumulative text":       inPieces(`{"text":"TEXT","meta_info":{"completion_tokens":9}}`, true, sse),
		"in a cumulative field":    inPieces(`{"answer":"TEXT"}`, true, sse),
	} {
		want := r.end(r.now(), EOF)
		r.Header.Request.Headers = map[string]string{"Authorization": "Bearer " + testKey}
		got := withoutKeys(r.Trace)
		sameFigures(t, name, got, want)
		sameFigures(t, name+", opened again", withoutKeys(got.Trace), want)
		answer := strings.ReplaceAll(got.Answer, keyStart, "***") // The start may pass before the rest comes.
		wantAnswer := strings.ReplaceAll(want.Answer, testKey, strings.Repeat("*", len(testKey)))
		hasRemark := strings.Contains(strings.Join(got.Remarks, ""), "overwritten")
		if answer != wantAnswer || leaks(everything(got)) || !hasRemark {
			t.Errorf("%s: %s", name, everything(got))
		}
	}
}

func TestOrdinaryTextIsNotHeldBack(t *testing.T) {
	var got Collector
	sink := WithoutCredentials(&got)
	sink.Begin(Header{Request: Request{Headers: map[string]string{"Authorization": "Bearer " + testKey}}})
	for i, read := range newReply().say(1, "cats").say(2, " risk").say(3, "-free").say(4, ` 100% a\ R&D`).Reads {
		if sink.Read(read); len(got.Trace.Reads) != i+1 {
			t.Fatalf("%s is held", read.Data)
		}
	}
}

// FuzzMasking checks that any body keeps its reads, its size and its number of events.
func FuzzMasking(f *testing.F) {
	withEscape := `{"choices":[{"delta":{"content":"81\/vB7+kLm2=Xw9Pd4"}}]}`
	f.Add(sse(`{"choices":[{"delta":{"content":"sk-Zq"}}]}`, withEscape), 7)
	aroundComment := "data: {\"choices\":[{\"delta\":\n: " + testKey + "\ndata: {\"content\":\"sk-Zq81\"}}]}\n\n"
	f.Add(aroundComment+sse(chatFinish(testKey)), 3)
	f.Add("data: {\"tool\":1}\nstray\ndata: [DONE]\n\n", 0)
	f.Add(bedrockFrames("contentBlockDelta", `{"delta":{"text":"`+testKey+`"}}`), 5)
	f.Add(invokeFrames(`{"generation":"sk-Zq81"}`, `{"generation":"`+testKey[7:]+`"}`), 9)
	f.Add(sse(`["sk-Zq"]`, `["sk-Zq81"]`, `["`+testKey+`"]`, wrap(`{"a":"`+testKey+`"}`)), 60)
	const arguments = `{"pwd":"data","headers":{"a":["b"]},"u":"x://a:b1@c token=Zq81vB7kLm2Xw9Pd4"}`
	for _, body := range callBodies(arguments, 25) {
		f.Add(body, 7)
	}
	f.Fuzz(func(t *testing.T, body string, step int) {
		step = 1 + step&63
		trace := Trace{Header: Header{Request: Request{URL: "http://host/?key=" + testKey}}, End: &End{Cause: EOF}}
		if got := joinReads(withoutKeys(inReadsOf(step, body)).Trace.Reads); len(got) != len(body) {
			t.Errorf("with no key in the request, %q became %q", body, got)
		}
		for i := 0; i < len(body); i += step {
			trace.Reads = append(trace.Reads, Read{Data: body[i:min(len(body), i+step)]})
		}
		var got Collector
		trace.Play(WithoutCredentials(&got))
		masked := joinReads(got.Trace.Reads)
		if len(got.Trace.Reads) != len(trace.Reads) || len(masked) != len(body) || strings.Contains(masked, testKey) ||
			len(Inspect(got.Trace).Events()) != len(Inspect(trace).Events()) {
			t.Errorf("%q became %q", body, masked)
		}
	})
}

func TestAMaskingsCountsHoldOnlyForItsTokenizerAndWithinTheText(t *testing.T) {
	for _, c := range []struct {
		tokenizer     string
		claimed, want int
	}{{"o200k_base", 3, 3}, {"o200k_base", 99, 5}, {"o200k_base", -1, 1}, {"cl100k_base", 3, 1}} {
		r := newReply().say(1, " word")
		r.End = &End{At: r.Duration(), Masking: &Masking{Tokenizer: c.tokenizer, Tokens: map[int]int{1: c.claimed}}}
		if got := Inspect(r.Trace).Report().Event(0).Tokens; got != c.want {
			t.Errorf("%+v: %d tokens", c, got)
		}
	}
}
