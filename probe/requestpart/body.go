package requestpart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// The dialects word a request differently but build it alike, so these lists of names are all that is known of them.
// Whatever they do not name is left as the JSON has it. Each name is as Normal returns it.
var (
	// sections are the fields of a body that are not settings. A dot leads to a nested one.
	sections = map[string]Kind{
		"system": System, "systeminstruction": System, "instructions": System, "preamble": System,
		"tools": Tool, "functions": Tool, "toolconfig.tools": Tool,
		"messages": Message, "contents": Message, "input": Message, "inputs": Message, "prompt": Message,
		"chathistory": Message, "message": Message, "toolresults": Message,
	}
	// blockLists hold the blocks of a message, or several tools.
	blockLists = []string{"content", "parts", "toolcalls", "functiondeclarations"}
	// wrappers hold an object's real fields one level down, and their name stands for its type.
	wrappers = []string{
		"function", "custom", "toolspec", "tooluse", "toolresult", "functioncall", "functionresponse",
		"reasoningcontent",
	}
	textFields = []string{"text", "content", "message", "thinking", "output", "description"}
	callIDs    = []string{"callid", "toolcallid", "tooluseid", "id"}
	// plainTypes say nothing that a part's kind does not.
	plainTypes = []string{
		"message", "text", "inputtext", "outputtext", "function", "toolspec", "tooluse", "functioncall",
		"toolresult", "functionresponse", "functioncalloutput", "thinking", "reasoning", "reasoningcontent",
	}
)

// Normal makes one name of tool_use and toolUse.
func Normal(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// findText returns the index of the member with a text and the earliest of some names, or -1.
func findText(members []Member, names ...string) int {
	for _, name := range names {
		i := slices.IndexFunc(members, func(m Member) bool { return m.Value.Str != "" && Normal(m.Name) == name })
		if i >= 0 {
			return i
		}
	}
	return -1
}

// takeText removes the member that findText finds, and returns its text.
func takeText(members *[]Member, names ...string) (text string) {
	if i := findText(*members, names...); i >= 0 {
		text = (*members)[i].Value.Str
		*members = slices.Delete(*members, i, i+1)
	}
	return text
}

type bodyReader struct {
	parts     []Part
	settings  Part
	messages  int               // how many have been read
	toolNames map[string]string // by the id of a call
}

// Read returns the parts of a body, which must be valid JSON. Their texts share the body's memory.
func Read(body string) []Part {
	r := bodyReader{settings: Part{Kind: Settings}, toolNames: map[string]string{}}
	if value := gjson.Parse(body); value.IsObject() {
		members := MembersOf(value)
		slices.SortStableFunc(members, func(a, b Member) int {
			return cmp.Compare(a.messagesName(), b.messagesName())
		})
		for _, m := range members {
			r.addSection(m)
		}
	} else {
		r.addSetting(Member{"body", value})
	}
	if len(r.settings.Members) > 0 {
		r.parts = append(r.parts, r.settings)
	}
	slices.SortStableFunc(r.parts, func(a, b Part) int {
		return cmp.Compare(min(a.Kind, Message), min(b.Kind, Message))
	})
	return r.parts
}

// messagesName is "" unless the member holds messages. Those are read last and in the order of their names, so that the
// order of a body's keys changes nothing, and Cohere's chat_history comes before its message.
func (m Member) messagesName() string {
	if name := Normal(m.Name); sections[name] == Message {
		return name
	}
	return ""
}

func (r *bodyReader) addSetting(m Member) {
	r.settings.Members = append(r.settings.Members, m)
	r.settings.Size += len(m.Value.Raw)
}

func (r *bodyReader) addSection(m Member) {
	kind, isSection := sections[Normal(m.Name)]
	switch items := itemsOf(m); {
	case isSection && len(items) > 0:
		for _, item := range items {
			part := Part{Kind: kind, Path: item.Name}
			if kind == Message {
				r.messages++
				part.Number = r.messages
			}
			r.addItem(part, item.Value)
		}
	case m.Value.IsObject() && slices.ContainsFunc(MembersOf(m.Value), m.holdsSection):
		for _, inner := range MembersOf(m.Value) {
			r.addSection(Member{m.Name + "." + inner.Name, inner.Value})
		}
	default:
		r.addSetting(m)
	}
}

func (m Member) holdsSection(inner Member) bool {
	_, found := sections[Normal(m.Name+"."+inner.Name)]
	return found
}

// itemsOf returns the texts or objects that a member holds, each named by its path. A list of token ids is one item.
func itemsOf(m Member) (items []Member) {
	switch {
	case m.Value.Type == gjson.String, m.Value.IsObject(), m.Value.IsArray() && m.Value.Get("0").Type == gjson.Number:
		return []Member{m}
	case m.Value.IsArray():
		for i, value := range m.Value.Array() {
			items = append(items, Member{m.Name + "." + strconv.Itoa(i), value})
		}
	}
	return items
}

// addItem adds a message or a tool as one part, or as one for each of its blocks.
func (r *bodyReader) addItem(part Part, value gjson.Result) {
	members := membersOrText(value)
	part.Role = takeText(&members, "role")
	part, members = r.classify(part, value, members)
	var blocks []Member
	members = slices.DeleteFunc(members, func(m Member) bool {
		if part.Kind > Message || !m.Value.IsArray() || !slices.Contains(blockLists, Normal(m.Name)) {
			return false
		}
		items := itemsOf(Member{part.Path + "." + m.Name, m.Value})
		if Normal(m.Name) == "content" { // A message's text comes before its calls, whatever the order of its keys.
			blocks = append(items, blocks...)
		} else {
			blocks = append(blocks, items...)
		}
		return len(items) > 0
	})
	if len(blocks) == 0 || part.Type != "" || findText(members, textFields...) >= 0 {
		for _, block := range blocks {
			part.Size -= len(block.Value.Raw)
		}
		r.addPart(part, members, nil)
		members = nil
	}
	for _, block := range blocks {
		part.Path = block.Name
		blockPart, own := r.classify(part, block.Value, membersOrText(block.Value))
		r.addPart(blockPart, own, members) // The first block also has the message's other fields.
		members = nil
	}
}

func membersOrText(value gjson.Result) []Member {
	if value.IsObject() {
		return MembersOf(value)
	}
	return []Member{{"text", value}}
}

// classify gives a part the size, the kind and the type of a value, and returns the members that are left.
func (r *bodyReader) classify(part Part, value gjson.Result, members []Member) (Part, []Member) {
	part.Size = len(value.Raw)
	part.Type, members = unwrap(members)
	if part.Kind = r.kindOf(part, value); slices.Contains(plainTypes, Normal(part.Type)) {
		part.Type = ""
	}
	return part, members
}

// unwrap takes out an object's type, and puts the members of a wrapper in the wrapper's place.
func unwrap(members []Member) (typeName string, rest []Member) {
	typeName = takeText(&members, "type")
	for i, m := range members {
		isItsType := typeName == "" && findText(members, textFields...) < 0 || typeName == m.Name
		if isItsType && m.Value.IsObject() && slices.Contains(wrappers, Normal(m.Name)) {
			return m.Name, slices.Concat(members[:i], MembersOf(m.Value), members[i+1:])
		}
	}
	return typeName, members
}

// kindOf tells calls, results and reasoning from other messages by the ends of their types' names, which also covers
// such types as mcp_tool_use and computer_call_output.
func (r *bodyReader) kindOf(part Part, value gjson.Result) Kind {
	role, typeName := Normal(part.Role), Normal(part.Type)
	endsIn := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(typeName, end) })
	}
	opensConversation := part.Number == 1 || len(r.parts) > 0 && r.parts[len(r.parts)-1].Kind == System
	switch {
	case part.Kind != Message:
		return part.Kind
	case (role == "system" || role == "developer") && opensConversation:
		return System
	case role == "tool", endsIn("toolresult", "functionresponse", "calloutput"), role == "function" && typeName == "":
		return ToolResult
	case endsIn("tooluse", "call", "function", "custom"):
		return ToolCall
	case endsIn("thinking", "reasoning", "reasoningcontent"), value.IsObject() && value.Get("thought").Bool():
		return Reasoning
	}
	return Message
}

func (r *bodyReader) addPart(part Part, members, outer []Member) {
	if part.Kind == Tool || part.Kind == ToolCall || part.Kind == ToolResult {
		part.Name = takeText(&members, "name", "toolname")
		if i := findText(members, callIDs...); i >= 0 {
			part.CallID = members[i].Value.Str
			part.Name = cmp.Or(part.Name, r.toolNames[part.CallID])
			r.toolNames[part.CallID] = part.Name
		}
	}
	if i := findText(members, textFields...); i >= 0 && part.Kind == Message && members[i].Name == "thinking" {
		part.Kind = Reasoning // Ollama's message has no other text.
	}
	part.Text = takeText(&members, textFields...)
	part.Members = slices.Concat(members, outer)
	r.parts = append(r.parts, part)
}
