package load

import (
	"fmt"
	"strings"
	"testing"

	"tokbeat/probe"
)

func TestReadPrompts(t *testing.T) {
	conversation := `{"role":"system","content":"s"},{"role":"user","content":"a"},{"role":"user","content":"b"}`
	textParts := `{"role":"user","content":[{"type":"text","text":"a"}]}`
	for _, c := range []struct{ file, want string }{
		{"\ufeffone\r\n\r\n two \r\n", "[{one  0 0 } {two  0 0 }]"},
		{"\xff\xfea\x00\n\x00", "[{a  0 0 }]"},
		{`{"text":"a","output_length":9}` + "\n" + `{"texts":["b","c"]}`, "[{a  0 9 } {b\nc  0 0 }]"},
		{`{"instruction":"Translate","input":"a","extra":{"seed":1}}`, "[{Translate\n\na  0 0 {\"seed\":1}}]"},
		{`{"payload":{"max_tokens":7,"messages":[` + textParts + `]}}`, "[{a  0 7 }]"},
		{`{"question":"a","system_prompt":"s","prompt":null}`, "[{a s 0 0 }]"},
		{`{"input_length":500,"timestamp":3}`, "[{  500 0 }]"},
		{`{"messages":[` + conversation + `]}`, "[{b s 0 0 }]"},
		{`{"text":"a"}` + "\n" + `{"text":`, "p:2: the line is not valid JSON"},
		{`{"txt":"a"}`, "p:1: the line has no prompt"},
		{`{"input_length":-1}`, "p:1: input_length must be"},
		{"[\n{}]", "p:1: this is a JSON array"},
		{"caf\xe9", "p:1: the line is not UTF-8"},
		{"\n", "p holds no prompt"},
	} {
		prompts, err := ReadPrompts(strings.NewReader(c.file), "p")
		got := fmt.Sprint(prompts)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q: %s", c.file, got)
		}
	}
}

func TestGeneratedPromptsHaveTheirLength(t *testing.T) {
	for _, distinct := range []bool{false, true} {
		text := Prompt{Tokens: 200}.call(1, distinct).Prompt
		echo := probe.Read{Data: strings.Replace(word, " word", text, 1)}
		report := probe.Inspect(probe.Trace{Reads: []probe.Read{echo}}).Report()
		if got := report.Tokens.Estimate.Value; got != 200 {
			t.Errorf("distinct %v: %v tokens", distinct, got)
		}
	}
}

func FuzzPrompts(f *testing.F) {
	f.Add(`{"messages":[{"role":"user","content":"a"}],"output_length":3}` + "\nplain")
	f.Fuzz(func(t *testing.T, file string) {
		prompts, _ := ReadPrompts(strings.NewReader(file), "p")
		for _, p := range prompts {
			if p.Text == "" && p.Tokens < 1 || p.MaxTokens < 0 {
				t.Fatalf("%+v", p)
			}
		}
	})
}
