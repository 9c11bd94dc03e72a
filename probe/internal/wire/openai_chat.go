package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

var openAIChat = Dialect{
	Name: "openai-chat",

	Base:         "/v1",
	Path:         "/chat/completions",
	Suffixes:     []string{"/chat/completions"},
	TakesAnyBase: true,

	Body:             openAIChatBody,
	LimitField:       "max_tokens",
	LimitFieldVaries: true,
	PromptFields:     lastMessageText,
	historyField:     "messages",
	NoReasoning:      `{"reasoning_effort":"none"}`,
	plainHeaders:     []string{"openai-beta"},

	ModelsPath:  "/models",
	ModelsField: "data.#.id",

	Provider: "openai",

	recognises: func(_ string, event gjson.Result) bool {
		return event.Get("choices").IsArray() || strings.HasPrefix(event.Get("object").Str, "chat.completion")
	},
	decode: decodeOpenAI,
	redaction: redactionRules{
		words: `finish_reason`,
		text: `content text refusal reasoning reasoning_content summary thinking transcript
			name arguments input output`,
		containers: `choices delta content thinking reasoning_details audio
			tool_calls function function_call custom executed_tools x_groq`,
		numbers: `index created usage timings time_info metrics latency_checkpoint`,
		special: dropStopString,
	},
}

func openAIChatBody(p Prompt) string {
	body := requestBody(`{"stream":true,"messages":[]}`).text("model", p.Model).messages(p.System, p.Text)
	body = askForUsage(body, p.Flavour)
	if p.Reasoning {
		options := gjson.Parse(cmp.Or(p.Flavour.Reasoning, `{"reasoning_effort":"medium"}`))
		eachField(options, func(name string, value gjson.Result) { body = body.raw(name, value.Raw) })
	}
	return string(body)
}

func askForUsage(body requestBody, flavour Flavour) requestBody {
	return body.rawIf(!flavour.NoUsageOption, "stream_options", `{"include_usage":true}`)
}

// dropStopString drops a choice's stop_reason, in which vLLM repeats the user's stop string.
// In other dialects a field of that name holds a word of the protocol.
func dropStopString(f field) (kept string, handled bool) {
	return "", f.name == "stop_reason" && f.parent == "choices"
}

// decodeOpenAI reads chat and text completions, which differ only inside a choice.
// It runs for most events of most streams, so it walks each object once instead of looking fields up.
func decodeOpenAI(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	m.NoChoices = true
	var usage, timings, failure string
	eachField(event, func(name string, value gjson.Result) {
		switch name {
		case "choices":
			if m.Kind == Unknown {
				m.Kind = Meta
			}
			each(value, func(choice gjson.Result) { d.decodeChoice(choice, m) })
		case "model":
			d.noteModel(value.Str)
		case "id":
			d.noteResponseID(value.Str)
		case "usage":
			usage = value.Raw
		case "x_groq":
			usage = cmp.Or(usage, value.Get("usage").Raw)
			failure = cmp.Or(failure, value.Get("error").Str)
		case "timings":
			timings = value.Raw
		case "time_info":
			d.takeStageTimes(value)
		case "metrics":
			d.takeVLLMMetrics(value)
		case "latency_checkpoint": // Azure
			d.Facts.TPOTMs.take(value.Get("engine_tbt_ms"), 1)
		case "error":
			if isError(event) {
				failure = errorText(event.Raw)
			}
		}
	})
	if timings != "" {
		d.takeLlamaTimings(gjson.Parse(timings), m)
	}
	if usage != "" {
		d.takeOpenAIUsage(gjson.Parse(usage), m)
	}
	if failure != "" {
		d.fail(m, failure)
	}
}

func (d *Decoder) decodeChoice(choice gjson.Result, m *Decoded) {
	m.NoChoices = false
	var delta, whole, text, finish string
	index, tokens, logprobs := 0, 0, 0
	eachField(choice, func(name string, value gjson.Result) {
		switch name {
		case "index":
			index = int(value.Num)
		case "delta":
			delta = value.Raw
		case "message":
			whole = value.Raw
		case "text":
			text = value.Str
		case "finish_reason":
			finish = value.Str
		case "logprobs", "reasoning_logprobs": // Cerebras has a separate field for the reasoning's tokens
			chat := value.Get("content.#").Int() + value.Get("refusal.#").Int()
			logprobs += int(max(chat, value.Get("tokens.#").Int()))
		case "token_ids", "tokens":
			tokens = max(tokens, int(value.Get("#").Int()))
		}
	})
	hasText := func() bool {
		return text != "" || carriesText(func(d *Decoder, m *Decoded) { d.decodeDelta(gjson.Parse(delta), m) })
	}
	if !d.readsChoice(index, finish != "", hasText) {
		return
	}
	switch {
	case delta != "": // Perplexity repeats the text so far in a message beside it
		d.decodeDelta(gjson.Parse(delta), m)
	case whole != "" && !d.hadText && d.Facts.ToolCalls == 0:
		d.Facts.Whole = true
		d.decodeDelta(gjson.Parse(whole), m)
	default:
		m.Answer += text
	}
	if finish != "" && whole != "" && !d.Facts.Whole {
		if m.Recap.Answer = gjson.Get(whole, "content").Str; d.Facts.ToolCalls == 0 && !d.missedCallStart {
			d.decodeToolCalls(gjson.Get(whole, "tool_calls"), m)
		}
	}
	m.Tokens = max(m.Tokens, tokens, logprobs) // each is a way to count the same text
	d.finish(m, finish)
}

func (d *Decoder) decodeDelta(delta gjson.Result, m *Decoded) {
	var reasoning, details string
	eachField(delta, func(name string, value gjson.Result) {
		switch name {
		case "role":
			m.Kind = Role
		case "content", "refusal":
			m.Answer += value.Str
			each(value, func(part gjson.Result) { decodeContentPart(part, m) })
		case "reasoning_content", "reasoning":
			m.MarksReasoning = true
			reasoning = cmp.Or(reasoning, value.Str) // some servers send both, with the same text
		case "reasoning_details":
			each(value, func(detail gjson.Result) {
				m.MarksReasoning = true
				summary := detail.Get("summary").Str
				d.Facts.Summarised = d.Facts.Summarised || summary != ""
				details += cmp.Or(detail.Get("text").Str, summary)
			})
		case "tool_calls":
			d.decodeToolCalls(value, m)
		case "function_call":
			d.decodeToolCall(value, value, m)
		case "executed_tools":
			each(value, func(tool gjson.Result) { d.decodeExecutedTool(tool, m) })
		case "audio":
			m.Answer += value.Get("transcript").Str
			if value.Get("data").Str != "" {
				m.noteUnread(name)
			}
		case "tokens":
			m.Tokens += int(value.Get("#").Int())
		default:
			if !deltaMetadata[name] && !isEmpty(value) {
				m.noteUnread(name)
			}
		}
	})
	m.Reasoning += cmp.Or(reasoning, details)
}

// deltaMetadata lists the fields of a delta that describe or repeat the output, and hold none of their own.
var deltaMetadata = set(`annotations channel citations context extra_content name provider_specific_fields
	thinking_blocks`)

// decodeExecutedTool reads a tool that Groq runs. It sends each twice, the second time with its output.
func (d *Decoder) decodeExecutedTool(tool gjson.Result, m *Decoded) {
	name, id := tool.Get("type").Str, tool.Get("index").Raw
	m.ServerTool = ServerTool{Name: name, ID: id, Ends: tool.Get("output").Type == gjson.String}
	key := callKey{id: "executed " + id}
	if _, started := d.callNumber(key); !started {
		d.startCall(m, key, Call{Name: name, Freeform: true})
		d.addArguments(m, key, arguments(tool.Get("arguments")))
	}
}

// decodeContentPart reads Mistral's content arrays.
func decodeContentPart(part gjson.Result, m *Decoded) {
	if part.Get("type").Str != "thinking" {
		m.Answer += part.Get("text").Str
		if kind := part.Get("type").Str; !part.Get("text").Exists() && kind != "reference" {
			m.noteUnread(kind)
		}
		return
	}
	thinking := part.Get("thinking")
	m.addReasoning(thinking.Str)
	each(thinking, func(inner gjson.Result) { m.addReasoning(inner.Get("text").Str) })
}

// decodeToolCalls takes one call or a list. A call may have its name and arguments at its top, as at Workers AI.
func (d *Decoder) decodeToolCalls(calls gjson.Result, m *Decoded) {
	for _, call := range calls.Array() {
		if function := call.Get("function"); function.Exists() || !call.Get("name").Exists() {
			d.decodeToolCall(call, function, m)
		} else {
			d.decodeToolCall(call, call, m)
		}
	}
}

func (d *Decoder) decodeToolCall(call, function gjson.Result, m *Decoded) {
	key := keyOf(call.Get("index"), call.Get("id").Str)
	input, isCustom := function.Get("arguments"), call.Get("custom").IsObject()
	if isCustom {
		function, input = call.Get("custom"), call.Get("custom.input")
	}
	// A call begins with the event that names it. Servers that send calls whole may give each the same index, but not
	// the same id. A call is also noted without its id, for servers that repeat the name and leave the id out.
	// Arguments in an object are whole, so with no id they are a call of their own.
	name, isWhole := function.Get("name").Str, input.IsObject() && key.id == ""
	if name != "" && (isWhole || !d.namedCalls[key.index+"/"+key.id+"/"+name]) {
		if d.namedCalls == nil {
			d.namedCalls = map[string]bool{}
		}
		d.namedCalls[key.index+"/"+key.id+"/"+name], d.namedCalls[key.index+"//"+name] = true, true
		d.startCall(m, key, Call{Name: name, ID: key.id, Freeform: isCustom})
	}
	if kind := call.Get("type").Str; !function.Exists() && kind != "" && kind != "function" {
		m.noteUnread(kind)
	}
	d.addArguments(m, key, arguments(input))
}

func (d *Decoder) takeOpenAIUsage(usage gjson.Result, m *Decoded) {
	f := &d.Facts
	f.Input.take(usage.Get("prompt_tokens"), 1)
	f.Cached.take(usage.Get("prompt_cache_hit_tokens"), 1)
	f.Cached.take(usage.Get("prompt_tokens_details.cached_tokens"), 1)
	f.ReasoningTokens.take(usage.Get("reasoning_tokens"), 1)
	f.ReasoningTokens.take(usage.Get("completion_tokens_details.reasoning_tokens"), 1)
	if d.takeOutput(m, usage.Get("completion_tokens")) {
		// xAI leaves reasoning out of the completion count, and only the total shows it.
		total, reasoning := int(usage.Get("total_tokens").Int()), f.ReasoningTokens.Value
		if total == f.Input.Value+f.Output.Value+reasoning {
			f.Output.Value += reasoning
		}
		d.takeUnstreamed(m, usage.Get("completion_tokens_details"))
	}
	d.takeStageTimes(usage)
	f.TPOTMs.take(usage.Get("time_per_output_token_ms"), 1) // GPUStack
}

// takeVLLMMetrics reads vLLM's times for one request. Its time to the first token starts after the queue.
func (d *Decoder) takeVLLMMetrics(metrics gjson.Result) {
	d.Facts.QueueMs.take(metrics.Get("queue_time_ms"), 1)
	d.Facts.PrefillMs.take(metrics.Get("time_to_first_token_ms"), 1)
	d.Facts.TPOTMs.take(metrics.Get("mean_itl_ms"), 1)
}

// takeStageTimes reads the durations that Groq and Cerebras report.
func (d *Decoder) takeStageTimes(times gjson.Result) {
	d.Facts.QueueMs.take(times.Get("queue_time"), fromSeconds)
	d.Facts.PrefillMs.take(times.Get("prompt_time"), fromSeconds)
	d.Facts.DecodeMs.take(times.Get("completion_time"), fromSeconds)
}

// takeLlamaTimings reads llama.cpp's timings, which come even without usage.
func (d *Decoder) takeLlamaTimings(timings gjson.Result, m *Decoded) {
	f := &d.Facts
	f.PrefillMs.take(timings.Get("prompt_ms"), 1)
	f.DecodeMs.take(timings.Get("predicted_ms"), 1)
	f.Cached.take(timings.Get("cache_n"), 1)
	if f.Input.take(timings.Get("prompt_n"), 1) {
		f.Input.add(timings.Get("cache_n"))
	}
	d.takeOutput(m, timings.Get("predicted_n"))
}
