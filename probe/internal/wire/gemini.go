package wire

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var gemini = Dialect{
	Name: "gemini",

	Base:        "/v1beta",
	Path:        "/models/{model}:streamGenerateContent?alt=sse",
	Suffixes:    []string{":streamGenerateContent"},
	foreignPath: regexp.MustCompile(`:generateContent$`),
	modelInPath: modelBefore(`:(streamG|g)enerateContent`),

	Body: func(p Prompt) string {
		body := requestBody(`{"contents":[{"role":"user"}]}`).text("contents.0.parts.0.text", p.Text)
		body = body.text("systemInstruction.parts.0.text", p.System)
		return string(body.rawIf(p.Reasoning, "generationConfig.thinkingConfig", `{"includeThoughts":true}`))
	},
	LimitField:   "generationConfig.maxOutputTokens",
	PromptFields: []string{"contents.@reverse.0.parts.0.text"},
	historyField: "contents",
	NoReasoning:  `{"generationConfig":{"thinkingConfig":{"thinkingBudget":0}}}`,
	KeyHeader:    "x-goog-api-key",

	ModelsPath:  "/models?pageSize=1000",
	ModelsField: "models.#.name",
	ModelsNext:  "nextPageToken",
	ModelsParam: "pageToken",

	Operation: "generate_content",
	Provider:  "gcp.gemini",

	recognises: func(_ string, event gjson.Result) bool {
		if event.Get("candidates").IsArray() {
			return true
		}
		return event.Get("usageMetadata").Exists() || event.Get("promptFeedback").Exists()
	},
	decode:         decodeGemini,
	repliesAsEvent: true,
	redaction: redactionRules{
		words:  `modelVersion finishReason blockReason`,
		labels: `responseId toolType`,
		text:   `text thoughtSignature name args code output`,
		containers: `candidates content parts promptFeedback inlineData
			functionCall executableCode codeExecutionResult toolCall toolResponse`,
		numbers:    `index thought willContinue usageMetadata`,
		special:    overwritePartialArgs,
		numberList: keepMediaCounts,
	},
}

// overwritePartialArgs turns each piece of a call's arguments into a string of its length.
// A number or a boolean there was written by the model, so it may not stay either.
func overwritePartialArgs(f field) (kept string, handled bool) {
	if f.name != "partialArgs" {
		return "", false
	}
	return rebuildEach(f.value, func(piece gjson.Result) string {
		return `{"stringValue":` + overwrittenString(len(partialValue(piece))) + `}`
	}), true
}

// keepMediaCounts keeps the counts of image, audio and video tokens in a list of counts by modality.
func keepMediaCounts(counts gjson.Result) string {
	var kept []string
	each(counts, func(count gjson.Result) {
		if modality, tokens := count.Get("modality").Str, count.Get("tokenCount").Int(); geminiMedia[modality] {
			kept = append(kept, fmt.Sprintf(`{"modality":%q,"tokenCount":%d}`, modality, tokens))
		}
	})
	if kept == nil {
		return ""
	}
	return "[" + strings.Join(kept, ",") + "]"
}

// geminiFinishes names the enum values that Vertex can be asked to send as numbers.
var geminiFinishes = map[string]string{"1": "STOP", "2": "MAX_TOKENS", "3": "SAFETY", "4": "RECITATION", "5": "OTHER"}

var geminiMedia = set(`IMAGE AUDIO VIDEO`)

func decodeGemini(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	d.noteModel(event.Get("modelVersion").Str)
	d.noteResponseID(event.Get("responseId").Str)
	each(event.Get("candidates"), func(candidate gjson.Result) {
		if m.Kind == Unknown {
			m.Kind = Meta
		}
		finish := candidate.Get("finishReason").String()
		if name, ok := geminiFinishes[finish]; ok {
			finish = name
		}
		decodeParts := func(d *Decoder, m *Decoded) {
			each(candidate.Get("content.parts"), func(part gjson.Result) { d.decodeGeminiPart(part, m) })
		}
		hasText := func() bool { return carriesText(decodeParts) }
		if d.readsChoice(int(candidate.Get("index").Int()), finish != "", hasText) {
			decodeParts(d, m)
			d.finish(m, finish)
			if finish != "" && finish != "STOP" {
				d.Facts.FinishDetail = candidate.Get("finishMessage").Str
			}
		}
	})
	d.takeGeminiUsage(event.Get("usageMetadata"), m)
	if reason := event.Get("promptFeedback.blockReason").String(); reason != "" {
		d.fail(m, "the prompt was blocked: "+reason)
	}
}

func (d *Decoder) decodeGeminiPart(part gjson.Result, m *Decoded) {
	text := part.Get("text").Str
	switch call := part.Get("functionCall"); {
	case call.IsObject():
		if name := call.Get("name").Str; name != "" { // partial arguments are bare values, which make no JSON
			isPartial := call.Get("willContinue").Bool() || call.Get("partialArgs").Exists()
			d.startCall(m, callKey{}, Call{Name: name, ID: call.Get("id").Str, Freeform: isPartial})
		}
		if args := arguments(call.Get("args")); args != "{}" || !call.Get("willContinue").Bool() {
			d.addArguments(m, callKey{}, args)
		}
		each(call.Get("partialArgs"), func(piece gjson.Result) {
			earlier := len(m.CallParts)
			if d.addArguments(m, callKey{}, partialValue(piece)); len(m.CallParts) > earlier {
				m.CallParts[earlier].Path = piece.Get("jsonPath").Str
			}
		})
	case part.Get("executableCode").Exists():
		code := part.Get("executableCode")
		d.startGeminiTool(m, Call{Name: "code_execution", ID: code.Get("id").Str}, code.Get("code").Str)
	case part.Get("toolCall").Exists():
		tool := part.Get("toolCall")
		d.startGeminiTool(m, Call{Name: tool.Get("toolType").Str, ID: tool.Get("id").Str}, arguments(tool.Get("args")))
	case part.Get("codeExecutionResult").Exists(), part.Get("toolResponse").Exists():
		m.ServerTool = ServerTool{Ends: true}
	case part.Get("thought").Bool():
		d.Facts.Summarised = true
		m.addReasoning(text)
	default:
		m.Answer += text
		m.MarksReasoning = m.MarksReasoning || part.Get("thoughtSignature").Str != ""
		eachField(part, func(name string, _ gjson.Result) {
			if name != "text" && !strings.HasPrefix(name, "thought") {
				m.noteUnread(name)
			}
		})
	}
}

// startGeminiTool reads a call that the model wrote and Google runs.
func (d *Decoder) startGeminiTool(m *Decoded, call Call, input string) {
	m.ServerTool = ServerTool{Name: cmp.Or(call.Name, "a tool")}
	call.Freeform = true
	d.startCall(m, callKey{}, call)
	d.addArguments(m, callKey{}, input)
}

// partialValue is the text of one piece of a call's arguments, as Vertex streams them.
func partialValue(piece gjson.Result) string {
	if piece.Get("nullValue").Exists() {
		return "null"
	}
	return piece.Get("stringValue").Str + piece.Get("numberValue").Raw + piece.Get("boolValue").Raw
}

func (d *Decoder) takeGeminiUsage(usage gjson.Result, m *Decoded) {
	f := &d.Facts
	if f.Input.take(usage.Get("promptTokenCount"), 1) {
		f.Input.add(usage.Get("toolUsePromptTokenCount"))
	}
	f.Cached.take(usage.Get("cachedContentTokenCount"), 1)
	thoughts := usage.Get("thoughtsTokenCount")
	switch thought := f.ReasoningTokens.take(thoughts, 1); {
	case d.takeOutput(m, usage.Get("candidatesTokenCount")):
		f.Output.Value += f.ReasoningTokens.Value // the candidates' count leaves reasoning out
		var media Reported[int]
		each(usage.Get("candidatesTokensDetails"), func(detail gjson.Result) {
			if geminiMedia[detail.Get("modality").Str] {
				media.add(detail.Get("tokenCount"))
			}
		})
		d.setUnstreamed(m, media)
	case thought && d.takeOutput(m, thoughts):
		m.running.Value = 0
	case !d.hadText || d.running == (Reported[int]{0, true}):
		// A summary of the reasoning may come before any usage. The running count is then known to be 0, so that
		// the first event of the answer can get its own count from its usage.
		m.running.Known = m.Answer == "" && m.Tool == ""
	}
}
