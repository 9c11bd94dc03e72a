package load

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tokbeat/probe/client"
	"tokbeat/probe/internal/prompt"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/textfile"
)

// MaxPromptTokens is beyond any model's context.
const MaxPromptTokens = 2_000_000

const (
	maxPromptLineBytes = 16 << 20
	maxPromptFileBytes = 256 << 20
	// MaxPrompts bounds the memory of a file of very short lines, since a Prompt takes 64 bytes beside its text.
	MaxPrompts = 500_000
	// collectAfterBytes is how much text is parsed between two garbage collections. Left to itself, the collector would
	// let the garbage grow as large as the prompts that are kept.
	collectAfterBytes = 4 << 20
)

// A Prompt is a text, or else a length in tokens to which one is generated.
type Prompt struct {
	Text, System string
	Tokens       int
	MaxTokens    int
	Extra        string // a JSON object, merged into the request
}

// call builds the request with the given number. A distinct one starts with a fresh prefix, so that the server's prompt
// cache cannot answer it. A generated prompt has its length with that prefix included.
func (p Prompt) call(number int, distinct bool) client.Call {
	text := p.Text
	switch {
	case text != "":
	case distinct:
		const prefixTokens = 5
		text = prompt.Filler(p.Tokens-prefixTokens, uint64(number))
	default:
		text = prompt.Filler(p.Tokens, 0)
	}
	if distinct {
		text = prompt.Fresh(text)
	}
	return client.Call{Prompt: text, System: p.System, MaxTokens: p.MaxTokens, Extra: p.Extra, Reuse: true}
}

// The fields in which AIPerf, vLLM and GuideLLM keep each part of a prompt. The first that a line has is used.
var (
	textFields = []string{
		"prompt", "text", "text_input", "texts", "instruction", "question", "input", "context", "content",
		"conversation", "turn", "turns.0.text", "turns.0.texts",
	}
	systemFields       = []string{"system_prompt", "system", "prefix"}
	messageFields      = []string{"messages", "payload.messages"}
	inputLengthFields  = []string{"input_length", "prompt_tokens_count", "input_tokens_count"}
	outputLengthFields = []string{
		"output_length", "output_tokens_count", "completion_tokens_count", "max_tokens",
		"payload.max_tokens", "payload.max_completion_tokens",
	}
)

// ReadPrompts reads one prompt a line, as plain text or, if the first is an object, as JSON Lines.
// It returns the first 500,000 prompts of a file that has more, and does not read the rest.
func ReadPrompts(from io.Reader, name string) ([]Prompt, error) {
	lines := textfile.NewScanner(textfile.NewReader(from, maxPromptFileBytes))
	lines.Buffer(nil, maxPromptLineBytes)
	var prompts []Prompt
	number, parsedBytes, isJSON := 1, 0, false
	// After an error the scanner still gives what it holds, which may be part of a line.
	for ; len(prompts) < MaxPrompts && lines.Scan() && lines.Err() == nil; number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		} else if len(prompts) == 0 {
			isJSON = line[0] == '{'
		}
		parsed, err := parsePrompt(string(line), isJSON)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if len(prompts) == cap(prompts) { // Doubling leaves less garbage than the small steps of append do.
			prompts = slices.Grow(prompts, min(len(prompts), MaxPrompts-len(prompts)))
		}
		prompts = append(prompts, parsed)
		if parsedBytes += len(line); parsedBytes > collectAfterBytes {
			runtime.GC()
			parsedBytes = 0
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		const tooLong = "%s:%d: the line is longer than the limit of %d MiB"
		return nil, fmt.Errorf(tooLong, name, number, maxPromptLineBytes>>20)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(prompts) == 0:
		return nil, fmt.Errorf("%s holds no prompt", name)
	}
	return prompts, nil
}

func parsePrompt(line string, isJSON bool) (Prompt, error) {
	switch {
	case !utf8.ValidString(line):
		return Prompt{}, errors.New("the line is not UTF-8 text; save the file as UTF-8")
	case !isJSON && (line == "[" || strings.HasPrefix(line, "[{")):
		return Prompt{}, errors.New("this is a JSON array; write one object a line (jq -c '.[]')")
	case !isJSON && strings.HasPrefix(line, `{"`):
		return Prompt{}, errors.New("this line is JSON and the first is plain text; use one form for all")
	case !isJSON:
		return Prompt{Text: line}, nil
	case wire.TooDeep(line) || !gjson.Valid(line):
		return Prompt{}, errors.New("the line is not valid JSON; write one whole object a line")
	}
	return parseJSONPrompt(line)
}

// parseJSONPrompt copies each text that it keeps, since a substring would keep the whole line in memory.
func parseJSONPrompt(line string) (Prompt, error) {
	parsed := Prompt{Text: firstText(line, textFields), System: firstText(line, systemFields)}
	for _, field := range messageFields {
		system, lastUser := findMessages(gjson.Get(line, field))
		if parsed.Text == "" {
			parsed.Text = textOf(lastUser.Get("content"))
		}
		if parsed.System == "" {
			parsed.System = textOf(system.Get("content"))
		}
	}
	// The Alpaca format has a prompt in two parts, the instruction and its input.
	if input := gjson.Get(line, "input").Str; input != "" && parsed.Text == gjson.Get(line, "instruction").Str {
		parsed.Text += "\n\n" + input
	}
	if extra := gjson.Get(line, "extra"); extra.IsObject() {
		parsed.Extra = strings.Clone(extra.Raw)
	}
	var inputErr, outputErr error
	parsed.Tokens, inputErr = firstLength(line, inputLengthFields)
	parsed.MaxTokens, outputErr = firstLength(line, outputLengthFields)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return Prompt{}, err
	}
	if parsed.Text == "" && parsed.Tokens == 0 {
		return Prompt{}, errors.New(`the line has no prompt; give it "prompt", "text" or "input_length"`)
	}
	return parsed, nil
}

// firstText returns the text of the first of the fields that has any.
func firstText(line string, fields []string) string {
	for _, field := range fields {
		if text := textOf(gjson.Get(line, field)); text != "" {
			return text
		}
	}
	return ""
}

// findMessages returns the first system message and the last user message of a chat request's list.
func findMessages(messages gjson.Result) (system, lastUser gjson.Result) {
	if !messages.IsArray() {
		return system, lastUser
	}
	for _, message := range messages.ForEach {
		if role := message.Get("role").Str; role == "user" {
			lastUser = message
		} else if role == "system" && !system.Exists() {
			system = message
		}
	}
	return system, lastUser
}

// textOf returns a copy of a string, or of a list of strings or of a message's text parts.
func textOf(value gjson.Result) string {
	if !value.IsArray() {
		return strings.Clone(textOfPart(value))
	}
	var text []byte
	for _, part := range value.ForEach {
		if next := textOfPart(part); next != "" {
			text = append(append(text, '\n'), next...)
		}
	}
	return string(bytes.TrimPrefix(text, []byte("\n")))
}

func textOfPart(part gjson.Result) string {
	if part.IsObject() {
		return part.Get("text").Str
	}
	return part.Str
}

// firstLength returns the number of tokens in the first of the fields that the line has, or 0 if it has none.
func firstLength(line string, fields []string) (int, error) {
	for _, field := range fields {
		if value := gjson.Get(line, field); value.Type != gjson.Null {
			if n := value.Float(); n < 1 || n > MaxPromptTokens || n != float64(int(n)) {
				return 0, fmt.Errorf("%s must be a whole number from 1 to %d", field, MaxPromptTokens)
			}
			return int(value.Float()), nil
		}
	}
	return 0, nil
}
