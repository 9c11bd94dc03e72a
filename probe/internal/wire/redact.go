package wire

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Redaction works from lists of what may stay, so a field that nobody foresaw is dropped.
var (
	// wordFields hold protocol words and ids, never the conversation.
	wordFields = set(`type object role id item_id tool_use_id request_id responseId model modelVersion status created_at
		finish_reason finishReason stop_reason stopReason done_reason blockReason reason toolType`)

	// textFields keep their length, so that an event with text still has some.
	textFields = set(`content text refusal reasoning reasoning_content summary thinking delta response tool_plan
		arguments args input partial_json name thoughtSignature error message output transcript code action operation`)

	// nestingFields lead to other fields.
	nestingFields = set(`choices delta message content thinking reasoning_details tool_calls function function_call
		response item part output summary error content_block candidates parts functionCall promptFeedback start
		toolUse reasoningContent reasoningText x_groq executed_tools executableCode codeExecutionResult toolResult
		audio inlineData incomplete_details custom partialArgs toolCall toolResponse`)

	// numberFields hold counts and durations, alone or in objects.
	numberFields = set(`index created done thought willContinue usage usageMetadata timings time_info metrics latency_checkpoint
		prompt_eval_count eval_count total_duration load_duration prompt_eval_duration eval_duration`)

	protocolWord = regexp.MustCompile(`^[\w.:/@+-]{0,128}$`)
	numberName   = regexp.MustCompile(`(?i)token|time|_ms$|_n$|latency`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// Redact returns a frame's bytes with its text overwritten and its unknown fields gone.
// first says whether it opens the body.
func Redact(frame Frame, framing Framing, first bool) string {
	if !protocolWord.MatchString(frame.Name) {
		frame.Name = ""
	}
	switch data := strings.TrimSpace(frame.Data); {
	case data == "" || data == DoneSentinel:
	case frame.Shape == Stray && data[0] == '<': // still seen to be a web page
		frame.Data = "<x>"
	case frame.Shape == Comment || frame.Shape == Stray:
		frame.Data = "x"
	case !TooDeep(data) && gjson.Valid(data):
		frame.Data = redactObject("", gjson.Parse(data))
	default:
		frame.Data = "{x}" // malformed, as it was
	}
	switch {
	case framing == EventStream:
		if frame.Shape == Corrupt {
			frame.Data = "{x}"
		}
		return encodeBinary(frame)
	case framing == JSONArray && first:
		return "[" + frame.Data + "\n"
	case framing == JSONArray:
		return "," + frame.Data + "\n"
	case frame.Shape == Comment:
		return ": " + frame.Data + "\n\n"
	case framing == JSONLines || frame.Shape == Stray:
		return frame.Data + "\n"
	case frame.Name != "":
		return "event: " + frame.Name + "\ndata: " + frame.Data + "\n\n"
	}
	return "data: " + frame.Data + "\n\n"
}

// redactObject needs the name of the field that holds the object, because two names mean two things.
func redactObject(parent string, object gjson.Result) string {
	if parent == "partialArgs" { // a number or a truth value is text too
		return `{"stringValue":"` + strings.Repeat("x", len(partialValue(object))) + `"}`
	}
	return rebuild(object, func(name string, value gjson.Result) string {
		switch {
		case name == "code" && parent == "error": // elsewhere it is a program that the model wrote
			return redactField("status", value)
		case name == "stop_reason" && parent == "choices": // vLLM repeats the user's stop string
			return ""
		case name == "name" && object.Get("type").Str == "server_tool_use": // the vendor's word, such as web_search
			return redactField("type", value)
		}
		return redactField(name, value)
	})
}

// rebuild writes an object from the members for which keep returns JSON.
func rebuild(object gjson.Result, keep func(name string, value gjson.Result) string) string {
	var members []string
	fields(object, func(name string, value gjson.Result) {
		if kept := keep(name, value); kept != "" {
			members = append(members, strconv.Quote(name)+":"+kept)
		}
	})
	return "{" + strings.Join(members, ",") + "}"
}

func redactField(name string, value gjson.Result) string {
	switch {
	case wordFields[name] && value.Type != gjson.JSON && protocolWord.MatchString(value.String()):
		return value.Raw
	case textFields[name] && value.Type == gjson.String:
		return `"` + strings.Repeat("x", len(value.Str)) + `"`
	case numberFields[name]:
		return keepNumbers(value)
	case nestingFields[name] && value.IsObject():
		return redactObject(name, value)
	case nestingFields[name] && value.IsArray():
		var elements []string
		each(value, func(element gjson.Result) { elements = append(elements, redactObject(name, element)) })
		return "[" + strings.Join(elements, ",") + "]"
	case textFields[name] && value.IsObject(): // a tool's arguments, whose keys are text too
		return redactArguments(len(arguments(value)))
	}
	return ""
}

// redactArguments returns an object of the given length, which is at least that of {} or {"":0}.
func redactArguments(size int) string {
	const smallest = len(`{"":0}`)
	if size < smallest {
		return "{}"
	}
	return `{"` + strings.Repeat("x", size-smallest) + `":0}`
}

func keepNumbers(value gjson.Result) string {
	switch {
	case value.IsObject():
		return rebuild(value, func(name string, member gjson.Result) string {
			if !numberName.MatchString(name) || !protocolWord.MatchString(name) {
				return ""
			}
			return keepNumbers(member)
		})
	case value.IsArray(): // Gemini's counts by modality
		var counts []string
		each(value, func(count gjson.Result) {
			if modality := count.Get("modality"); geminiMedia[modality.Str] {
				counts = append(counts, fmt.Sprintf(`{"modality":%q,"tokenCount":%d}`, modality.Str, count.Get("tokenCount").Int()))
			}
		})
		if counts != nil {
			return "[" + strings.Join(counts, ",") + "]"
		}
	case value.Type == gjson.Number || value.IsBool():
		return value.Raw
	}
	return ""
}
