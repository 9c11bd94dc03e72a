// Package requestpart reads the body of a request, in any dialect, into an ordered list of parts.
// It is public for the sake of tokbeat's own screen. It removes no credential.
package requestpart

import "github.com/tidwall/gjson"

// A Kind says what a part is. Parts are in the order of their kinds as far as Message, and then in the conversation's.
type Kind uint8

// The kinds. A body has no part of the first two.
const (
	URL Kind = iota
	Headers
	Settings // every field of the body that is not one of the kinds below
	System
	Tool // the definition of one
	Message
	Reasoning
	ToolCall
	ToolResult
)

// A Part is a piece of a request that is read by itself, such as a tool or one block of a message.
type Part struct {
	Kind    Kind
	Path    string // where it is in the body, such as "messages.2.content.0"
	Size    int    // of its JSON, in bytes
	Number  int    // of its message in the conversation, from 1; 0 if it is in none
	Role    string // as the request words it
	Name    string // of the tool that it defines, calls or answers
	CallID  string // of the call that it makes or answers; it is among the members too
	Type    string // as the request words it, unless Kind says as much
	Text    string
	Members []Member // whatever else its JSON has
}

// A Member is a name and a value of a JSON object.
type Member struct {
	Name  string
	Value gjson.Result
}

// MembersOf lists an object's members in their order, with any that is given twice.
func MembersOf(object gjson.Result) (members []Member) {
	for name, value := range object.ForEach {
		members = append(members, Member{name.Str, value})
	}
	return members
}
