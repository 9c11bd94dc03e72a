package load

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tokbeat/probe/client"
	"tokbeat/probe/internal/prompt"
	"tokbeat/probe/internal/wire"
)

// MaxPromptTokens is beyond any model's context.
const MaxPromptTokens = 2_000_000

const (
	maxPromptLine = 16 << 20
	maxPromptFile = 256 << 20
)

// A Prompt is a text, or else a length in tokens to which one is generated.
type Prompt struct {
	Text, System string
	Tokens       int
	MaxTokens    int
	Extra        string // a JSON object, merged into the request
}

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

// The names that AIPerf, vLLM and GuideLLM give the same things.
var (
	textFields = []string{
		"prompt", "text", "text_input", "texts", "instruction", "question", "input", "context", "content", "conversation", "turn",
		"turns.0.text", "turns.0.texts", `messages.#(role=="user")#|@reverse|0.content`, `payload.messages.#(role=="user")#|@reverse|0.content`,
	}
	systemFields = []string{"system_prompt", "system", "prefix", `messages.#(role=="system").content`, `payload.messages.#(role=="system").content`}
	inputFields  = []string{"input_length", "prompt_tokens_count", "input_tokens_count"}
	outputFields = []string{"output_length", "output_tokens_count", "completion_tokens_count", "max_tokens", "payload.max_tokens", "payload.max_completion_tokens"}
)

// ReadPrompts reads one prompt a line, as plain text or, if the first is an object, as JSON Lines.
func ReadPrompts(from io.Reader, name string) ([]Prompt, error) {
	lines := bufio.NewScanner(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxPromptLine)
	var prompts []Prompt
	isJSON, number, size := false, 0, 0
	for lines.Scan() {
		number, size = number+1, size+len(lines.Bytes())+1
		if size > maxPromptFile {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxPromptFile>>20)
		}
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			isJSON = isJSON || len(prompts) == 0 && line[0] == '{'
			p, err := parsePrompt(line, isJSON)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, number, err)
			}
			prompts = append(prompts, p)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", name, number+1, maxPromptLine>>20)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(prompts) == 0:
		return nil, fmt.Errorf("%s holds no prompt", name)
	}
	return prompts, nil
}

func parsePrompt(line string, isJSON bool) (p Prompt, err error) {
	switch {
	case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
		return p, errors.New("the line is not UTF-8 text; save the file as UTF-8")
	case !isJSON && (line == "[" || strings.HasPrefix(line, "[{")):
		return p, errors.New("this is a JSON array; write one object a line (jq -c '.[]')")
	case !isJSON && strings.HasPrefix(line, `{"`):
		return p, errors.New("this line is JSON and the first is plain text; use one form for all")
	case !isJSON:
		return Prompt{Text: line}, nil
	case wire.TooDeep(line) || !gjson.Valid(line):
		return p, errors.New("the line is not valid JSON; write one whole object a line")
	}
	for _, field := range textFields {
		p.Text = cmp.Or(p.Text, textOf(gjson.Get(line, field)))
	}
	if input := gjson.Get(line, "input").Str; input != "" && p.Text == gjson.Get(line, "instruction").Str { // Alpaca's two halves
		p.Text += "\n\n" + input
	}
	if extra := gjson.Get(line, "extra"); extra.IsObject() {
		p.Extra = extra.Raw
	}
	for _, field := range systemFields {
		p.System = cmp.Or(p.System, textOf(gjson.Get(line, field)))
	}
	var inputErr, outputErr error
	p.Tokens, inputErr = firstLength(line, inputFields)
	p.MaxTokens, outputErr = firstLength(line, outputFields)
	if err = cmp.Or(inputErr, outputErr); err == nil && p.Text == "" && p.Tokens == 0 {
		err = errors.New(`the line has no prompt; give it "prompt", "text" or "input_length"`)
	}
	return p, err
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
