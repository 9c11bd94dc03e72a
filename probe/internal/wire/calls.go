package wire

import "github.com/tidwall/gjson"

// A Call is a tool call as the event that starts it describes it.
type Call struct {
	Name        string
	ID          string // what the tool's result must quote; empty if the server gave none
	Freeform    bool   // its input is code or plain text, and not JSON
	SharesIndex bool   // an earlier call has the same index, so a client joins the two
}

// A CallPart is what one event says of one tool call.
type CallPart struct {
	Number    int   // counts the calls from 0, in the order of their starts
	Start     *Call // nil unless the call starts here
	Arguments string
	Path      string // of the field whose bare value Arguments is a piece of, if the API streams them in that way
	Ends      bool   // no more arguments will come
}

// A ServerTool marks the start or the end of work that the vendor does in the middle of a reply, such as a search.
type ServerTool struct {
	Name string // only at the start
	ID   string // pairs an end with its start, in the dialects that say which it is
	Ends bool
	// AwaitsModel says that the app now sends the result to the model, in a request with a wait of its own.
	AwaitsModel bool
}

// A callState is what later events need to know of a call.
type callState struct {
	name         string
	hasArguments bool
}

// A callKey is how later events refer to a call. Either part may be missing.
type callKey struct{ index, id string }

func keyOf(index gjson.Result, id string) callKey {
	if index.Type != gjson.Number {
		return callKey{id: id}
	}
	return callKey{index.Raw, id}
}

// callNumber finds the call that key names. It goes by the index if there is one, and not the id, as clients do.
func (d *Decoder) callNumber(key callKey) (number int, known bool) {
	if key.index != "" {
		key.id = ""
	}
	number, known = d.callNumbers[key]
	return number, known && key != callKey{}
}

func (d *Decoder) startCall(m *Decoded, key callKey, call Call) {
	if m.repeatsCalls {
		return
	} else if d.callNumbers == nil {
		d.callNumbers = map[callKey]int{}
	}
	_, call.SharesIndex = d.callNumber(callKey{index: key.index})
	number := d.Facts.ToolCalls
	d.callNumbers[callKey{index: key.index}], d.callNumbers[callKey{id: key.id}] = number, number
	d.Facts.ToolCalls++
	d.calls = append(d.calls, callState{name: call.Name})
	m.MarksTool, m.Detail = true, call.Name
	m.CallParts = append(m.CallParts, CallPart{Number: number, Start: &call})
}

// addArguments adds to the call that key names or, if the event names none, to the latest.
func (d *Decoder) addArguments(m *Decoded, key callKey, arguments string) {
	if m.repeatsCalls {
		return
	}
	m.MarksTool = true
	m.Tool += arguments
	number, known := d.callNumber(key)
	if !known {
		number = d.Facts.ToolCalls - 1
	}
	if number < 0 {
		d.missedCallStart = d.missedCallStart || arguments != ""
	} else if arguments != "" {
		d.calls[number].hasArguments = true
		m.CallParts = append(m.CallParts, CallPart{Number: number, Arguments: arguments})
	}
}

// completeCall reads an event that holds a call whole, and takes from it only what earlier events have not brought.
// If the event names no call, it is about the latest.
func (d *Decoder) completeCall(m *Decoded, key callKey, call Call, arguments string) {
	number, known := d.callNumber(key)
	if key == (callKey{}) {
		number, known = len(d.calls)-1, len(d.calls) > 0
	} else if !known {
		number, known = d.callNumber(callKey{id: key.id})
	}
	switch {
	case known && !d.calls[number].hasArguments:
		d.addArguments(m, key, arguments)
	case !known && call.Name != "" && !d.missedCallStart:
		d.startCall(m, key, call)
		d.addArguments(m, key, arguments)
	}
}

// nameOfCall returns "" if key names no call.
func (d *Decoder) nameOfCall(key callKey) string {
	if number, known := d.callNumber(key); known {
		return d.calls[number].name
	}
	return ""
}

// endCall notes that a call's arguments are complete. It does nothing if key names a block that is not a call.
func (d *Decoder) endCall(m *Decoded, key callKey) {
	if number, known := d.callNumber(key); known {
		m.CallParts = append(m.CallParts, CallPart{Number: number, Ends: true})
	}
}

// arguments returns a tool call's arguments, which come as a string or as an object.
func arguments(value gjson.Result) string {
	if value.IsObject() {
		return value.Get("@ugly").Raw
	}
	return value.Str
}
