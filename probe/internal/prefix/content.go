package prefix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
	"tokbeat/probe/requestpart"
)

// The names in these lists are as requestpart.Normal returns them.
var (
	// cacheMarkers tell a server what to cache, and are no part of the prompt.
	cacheMarkers = []string{"cachecontrol", "cachepoint"}
	// unprompted are the members of a part that do not reach the model, or that servers drop from earlier turns.
	unprompted = slices.Concat(cacheMarkers, []string{
		"id", "callid", "toolcallid", "tooluseid", "index", "status", "annotations", "logprobs",
		"reasoning", "reasoningcontent", "reasoningdetails", "thinking", "thinkingblocks", "thoughtsignature",
		"providerspecificfields", "authorization", "headers",
	})
	modelRoles = []string{"assistant", "model", "chatbot"}
)

// A prompt is the parts of a request that the model reads.
type prompt struct {
	system, tools, conversation []content
	model, previousResponse     string
}

// A content is a part, and a text that is the same for every way of writing that part in JSON.
type content struct {
	*requestpart.Part
	text string
}

// readPrompt leaves out reasoning, which most servers drop from earlier turns themselves.
func readPrompt(body string) (p prompt) {
	if wire.TooDeep(body) || !gjson.Valid(body) {
		return p
	}
	parts := requestpart.Read(body)
	for i := range parts {
		part, list := &parts[i], &p.conversation
		switch part.Kind {
		case requestpart.Settings:
			p.model, p.previousResponse = memberOf(part, "model").Str, memberOf(part, "previous_response_id").Str
			continue
		case requestpart.Reasoning:
			continue
		case requestpart.System:
			list = &p.system
		case requestpart.Tool:
			list = &p.tools
		}
		if text := textOf(part); text != "" {
			*list = append(*list, content{part, text})
		}
	}
	return p
}

func memberOf(part *requestpart.Part, names ...string) gjson.Result {
	for _, m := range part.Members {
		if slices.Contains(names, m.Name) {
			return m.Value
		}
	}
	return gjson.Result{}
}

func (c content) isByModel() bool {
	return c.Kind == requestpart.ToolCall || slices.Contains(modelRoles, strings.ToLower(c.Role))
}

// textOf writes a part's name, text, members and call id. It is empty for a block that is only a cache marker.
func textOf(part *requestpart.Part) string {
	pieces := []string{part.Name, part.Type, part.Text}
	if part.Kind == requestpart.ToolResult {
		pieces[0] = "" // The name is taken from the call, which may have been dropped.
	}
	for _, m := range sortedByName(part.Members) {
		switch name := requestpart.Normal(m.Name); {
		case slices.Contains(unprompted, name), isEmpty(m.Value):
		case m.Value.IsArray() && (name == "content" || name == "output"):
			for _, block := range m.Value.Array() {
				pieces = append(pieces, textOfBlock(block))
			}
		default:
			// A tool's schema goes into the prompt in the order in which it was written.
			pieces = append(pieces, m.Name+": "+string(appendJSON(nil, m.Value, part.Kind == requestpart.Tool)))
		}
	}
	pieces = append(pieces, part.CallID)
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), "\n")
}

// textOfBlock makes a tool's result the same whether it is a string or a list of one text.
func textOfBlock(block gjson.Result) string {
	if text := block.Get("text"); text.Type == gjson.String {
		return text.Str
	}
	if text := string(appendJSON(nil, block, false)); text != "{}" {
		return text
	}
	return ""
}

// isEmpty reports whether a value says no more than its absence would.
func isEmpty(value gjson.Result) bool {
	return value.Type == gjson.Null || value.Type == gjson.False || value.Raw == `""` ||
		value.IsArray() && strings.TrimSpace(value.Raw[1:]) == "]"
}

func sortedByName(members []requestpart.Member) []requestpart.Member {
	slices.SortStableFunc(members, func(a, b requestpart.Member) int { return cmp.Compare(a.Name, b.Name) })
	return members
}

// appendJSON writes a value without escapes or cache markers, and with one space after each comma and colon.
func appendJSON(text []byte, value gjson.Result, keepsOrder bool) []byte {
	switch value.Type {
	case gjson.String:
		return append(append(append(text, '"'), value.Str...), '"')
	case gjson.JSON:
	default:
		return append(text, value.Raw...)
	}
	members, brackets, separator := requestpart.MembersOf(value), "[]", ""
	if value.IsObject() {
		if brackets = "{}"; !keepsOrder {
			members = sortedByName(members)
		}
	}
	text = append(text, brackets[0])
	for _, m := range members {
		if m.Value.Type == gjson.JSON && slices.Contains(cacheMarkers, requestpart.Normal(m.Name)) {
			continue
		}
		if text, separator = append(text, separator...), ", "; value.IsObject() {
			text = append(text, `"`+m.Name+`": `...)
		}
		text = appendJSON(text, m.Value, keepsOrder)
	}
	return append(text, brackets[1])
}
