package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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

// Paths into a chat request.
const (
	lastUserMessage = `messages.#(role=="user")#|@reverse|0.content`
	systemMessage   = `messages.#(role=="system").content`
)

// The fields in which AIPerf, vLLM and GuideLLM keep each part of a prompt. The first that a line has is used.
var (
	textFields = []string{
		"prompt", "text", "text_input", "texts", "instruction", "question", "input", "context", "content",
		"conversation", "turn", "turns.0.text", "turns.0.texts", lastUserMessage, "payload." + lastUserMessage,
	}
	systemFields       = []string{"system_prompt", "system", "prefix", systemMessage, "payload." + systemMessage}
	inputLengthFields  = []string{"input_length", "prompt_tokens_count", "input_tokens_count"}
	outputLengthFields = []string{
		"output_length", "output_tokens_count", "completion_tokens_count", "max_tokens",
		"payload.max_tokens", "payload.max_completion_tokens",
	}
)

// ReadPrompts reads one prompt a line, as plain text or, if the first is an object, as JSON Lines.
func ReadPrompts(from io.Reader, name string) ([]Prompt, error) {
	content, err := textfile.Read(from, maxPromptFileBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	isJSON := strings.HasPrefix(strings.TrimSpace(content), "{")
	var prompts []Prompt
	for number, line := range textfile.Lines(content) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		parsed, err := parsePrompt(line, isJSON)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		prompts = append(prompts, parsed)
	}
	if len(prompts) == 0 {
		return nil, fmt.Errorf("%s holds no prompt", name)
	}
	return prompts, nil
}

func parsePrompt(line string, isJSON bool) (Prompt, error) {
	switch {
	case len(line) > maxPromptLineBytes:
		return Prompt{}, fmt.Errorf("the line is longer than the limit of %d MiB", maxPromptLineBytes>>20)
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

func parseJSONPrompt(line string) (Prompt, error) {
	parsed := Prompt{Text: firstText(line, textFields), System: firstText(line, systemFields)}
	// The Alpaca format has a prompt in two parts, the instruction and its input.
	if input := gjson.Get(line, "input").Str; input != "" && parsed.Text == gjson.Get(line, "instruction").Str {
		parsed.Text += "\n\n" + input
	}
	if extra := gjson.Get(line, "extra"); extra.IsObject() {
		parsed.Extra = extra.Raw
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

// textOf reads a string, or a list of strings or of a message's text parts.
func textOf(value gjson.Result) string {
	var parts []string
	for _, part := range value.Array() {
		if text := cmp.Or(part.Str, part.Get("text").Str); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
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
