package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

var gemini = Dialect{
	Name: "gemini",
	Base: "/v1beta", Path: "/models/{model}:streamGenerateContent?alt=sse", Suffixes: []string{":streamGenerateContent"},
	KeyHeader:  "x-goog-api-key",
	ModelsPath: "/models?pageSize=1000", ModelsField: "models.#.name",
	ModelsNext: "nextPageToken", ModelsParam: "pageToken",
	LimitField:   "generationConfig.maxOutputTokens",
	PromptFields: []string{"contents.@reverse.0.parts.0.text"},
	Body: func(p Prompt) string {
		return string(document(`{"contents":[{"role":"user"}]}`).text("contents.0.parts.0.text", p.Text).
			text("systemInstruction.parts.0.text", p.System).
			rawIf(p.Reasoning, "generationConfig.thinkingConfig", `{"includeThoughts":true}`))
	},
	recognises: func(_ string, event gjson.Result) bool {
		return event.Get("candidates").IsArray() || event.Get("usageMetadata").Exists() || event.Get("promptFeedback").Exists()
	},
	decode: decodeGemini,
}

// geminiFinishes names the enum values that Vertex can be asked to send as numbers.
var geminiFinishes = map[string]string{"1": "STOP", "2": "MAX_TOKENS", "3": "SAFETY", "4": "RECITATION", "5": "OTHER"}

func decodeGemini(d *Decoder, _ string, event gjson.Result, m *Message) {
	d.noteModel(event.Get("modelVersion").Str)
	each(event.Get("candidates"), func(candidate gjson.Result) {
		if m.Kind == Unknown {
			m.Kind = Meta
		}
		if candidate.Get("index").Int() != 0 {
			d.Facts.SeveralChoices = true
			return
		}
		each(candidate.Get("content.parts"), func(part gjson.Result) { d.decodeGeminiPart(part, m) })
		finish := candidate.Get("finishReason").String()
		if name, ok := geminiFinishes[finish]; ok {
			finish = name
		}
		d.finish(m, finish)
	})
	d.takeGeminiUsage(event.Get("usageMetadata"), m)
	if reason := event.Get("promptFeedback.blockReason").String(); reason != "" {
		d.fail(m, "the prompt was blocked: "+reason)
	}
}

func (d *Decoder) decodeGeminiPart(part gjson.Result, m *Message) {
	text := part.Get("text").Str
	switch call := part.Get("functionCall"); {
	case call.IsObject():
		if name := call.Get("name").Str; name != "" {
			d.startCall(m, callKey{}, Call{Name: name})
		}
		d.addArguments(m, callKey{}, arguments(call.Get("args")))
	case part.Get("executableCode").Exists():
		m.ServerTool, m.HasUnreadOutput = ServerTool{Name: "code_execution"}, true
	case part.Get("codeExecutionResult").Exists():
		m.ServerTool = ServerTool{Ends: true}
	case part.Get("thought").Bool():
		d.Facts.Summarised = true
		m.addReasoning(text)
	default:
		m.Answer += text
		m.MarksReasoning = m.MarksReasoning || part.Get("thoughtSignature").Str != ""
		fields(part, func(name string, _ gjson.Result) {
			m.HasUnreadOutput = m.HasUnreadOutput || name != "text" && !strings.HasPrefix(name, "thought")
		})
	}
}

func (d *Decoder) takeGeminiUsage(usage gjson.Result, m *Message) {
	f := &d.Facts
	f.Input.take(usage.Get("promptTokenCount"), 1)
	f.Cached.take(usage.Get("cachedContentTokenCount"), 1)
	thoughts := usage.Get("thoughtsTokenCount")
	switch thought := f.ReasoningTokens.take(thoughts, 1); {
	case d.takeOutput(m, usage.Get("candidatesTokenCount")):
		f.Output.Value += f.ReasoningTokens.Value // the candidates' count leaves reasoning out
	case thought && d.takeOutput(m, thoughts):
		m.running.Value = 0
	case !d.spoke || d.running == (Reported[int]{0, true}):
		// A summary may come before any count; the first answer's count then still starts from nothing.
		m.running.Known = m.Answer == "" && m.Tool == ""
	}
}
