package request

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// The dialects word a request differently but build it alike, so these lists of names are all that is known of them.
// Whatever they do not name is shown as the JSON has it. Each name is as normal returns it.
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

// normal makes one name of tool_use and toolUse.
func normal(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

type member struct {
	name  string
	value gjson.Result
}

// membersOf lists an object's members in their order, with any that is given twice.
func membersOf(object gjson.Result) (members []member) {
	for name, value := range object.ForEach {
		members = append(members, member{name.Str, value})
	}
	return members
}

// findText returns the index of the member with a text and the earliest of some names, or -1.
func findText(members []member, names ...string) int {
	for _, name := range names {
		i := slices.IndexFunc(members, func(m member) bool { return m.value.Str != "" && normal(m.name) == name })
		if i >= 0 {
			return i
		}
	}
	return -1
}

// takeText removes the member that findText finds, and returns its text.
func takeText(members *[]member, names ...string) (text string) {
	if i := findText(*members, names...); i >= 0 {
		text = (*members)[i].value.Str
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

func bodyParts(body string) []Part {
	r := bodyReader{settings: Part{Kind: Settings}, toolNames: map[string]string{}}
	if value := gjson.Parse(body); value.IsObject() {
		for _, m := range membersOf(value) {
			r.addSection(m)
		}
	} else {
		r.addSetting(member{"body", value})
	}
	if len(r.settings.Fields) > 0 {
		r.parts = append(r.parts, r.settings)
	}
	slices.SortStableFunc(r.parts, func(a, b Part) int { return int(min(a.Kind, Message) - min(b.Kind, Message)) })
	return r.parts
}

func (r *bodyReader) addSetting(m member) {
	r.settings.Fields = appendFields(r.settings.Fields, 0, m)
	r.settings.Size += len(m.value.Raw)
}

func (r *bodyReader) addSection(m member) {
	kind, isSection := sections[normal(m.name)]
	switch items := itemsOf(m); {
	case isSection && len(items) > 0:
		for _, item := range items {
			part := Part{Kind: kind, Path: item.name}
			if kind == Message {
				r.messages++
				part.Number = r.messages
			}
			r.addItem(part, item.value)
		}
	case m.value.IsObject() && slices.ContainsFunc(membersOf(m.value), m.holdsSection):
		for _, inner := range membersOf(m.value) {
			r.addSection(member{m.name + "." + inner.name, inner.value})
		}
	default:
		r.addSetting(m)
	}
}

func (m member) holdsSection(inner member) bool {
	_, found := sections[normal(m.name+"."+inner.name)]
	return found
}

// itemsOf returns the texts or objects that a member holds, each named by its path. A list of token ids is one item.
func itemsOf(m member) (items []member) {
	switch first := m.value.Get("0"); {
	case m.value.Type == gjson.String, m.value.IsObject(), m.value.IsArray() && first.Type == gjson.Number:
		return []member{m}
	case m.value.IsArray():
		for i, value := range m.value.Array() {
			items = append(items, member{m.name + "." + strconv.Itoa(i), value})
		}
	}
	return items
}

// addItem adds a message or a tool as one part, or as one for each of its blocks.
func (r *bodyReader) addItem(part Part, value gjson.Result) {
	members := membersOrText(value)
	part.Role = takeText(&members, "role")
	part, members = r.classify(part, value, members)
	var blocks []member
	members = slices.DeleteFunc(members, func(m member) bool {
		if part.Kind > Message || !m.value.IsArray() || !slices.Contains(blockLists, normal(m.name)) {
			return false
		}
		items := itemsOf(member{part.Path + "." + m.name, m.value})
		blocks = append(blocks, items...)
		return len(items) > 0
	})
	if len(blocks) == 0 || part.Type != "" || findText(members, textFields...) >= 0 {
		for _, block := range blocks {
			part.Size -= len(block.value.Raw)
		}
		r.addPart(part, members, nil)
		members = nil
	}
	for _, block := range blocks {
		part.Path = block.name
		blockPart, own := r.classify(part, block.value, membersOrText(block.value))
		r.addPart(blockPart, own, members) // The first block also shows the message's other fields.
		members = nil
	}
}

func membersOrText(value gjson.Result) []member {
	if value.IsObject() {
		return membersOf(value)
	}
	return []member{{"text", value}}
}

// classify gives a part the size, the kind and the type of a value, and returns the members that are left to show.
func (r *bodyReader) classify(part Part, value gjson.Result, members []member) (Part, []member) {
	part.Size = len(value.Raw)
	part.Type, members = unwrap(members)
	if part.Kind = r.kindOf(part, value); slices.Contains(plainTypes, normal(part.Type)) {
		part.Type = ""
	}
	return part, members
}

// unwrap takes out an object's type, and puts the members of a wrapper in the wrapper's place.
func unwrap(members []member) (typeName string, rest []member) {
	typeName = takeText(&members, "type")
	for i, m := range members {
		isItsType := typeName == "" && findText(members, textFields...) < 0 || typeName == m.name
		if isItsType && m.value.IsObject() && slices.Contains(wrappers, normal(m.name)) {
			return m.name, slices.Concat(members[:i], membersOf(m.value), members[i+1:])
		}
	}
	return typeName, members
}

// kindOf tells calls, results and reasoning from other messages by the ends of their types' names, which also covers
// such types as mcp_tool_use and computer_call_output.
func (r *bodyReader) kindOf(part Part, value gjson.Result) Kind {
	role, typeName := normal(part.Role), normal(part.Type)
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

func (r *bodyReader) addPart(part Part, members, outer []member) {
	if part.Kind == Tool || part.Kind == ToolCall || part.Kind == ToolResult {
		part.Name = takeText(&members, "name", "toolname")
		if i := findText(members, callIDs...); i >= 0 {
			id := members[i].value.Str
			part.Name = cmp.Or(part.Name, r.toolNames[id])
			r.toolNames[id] = part.Name
		}
	}
	if text := takeText(&members, textFields...); text != "" {
		part.Fields = []Field{{Text: withoutBase64(text)}}
	}
	for _, m := range slices.Concat(members, outer) {
		part.Fields = appendFields(part.Fields, 0, m)
	}
	r.parts = append(r.parts, part)
}
