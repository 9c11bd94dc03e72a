package textcheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"tokbeat/probe/internal/wire"
)

// A call is a tool call with its parts joined.
type call struct {
	wire.Call
	parts []CallPart
	ended bool
}

// callsOf sorts parts into their calls.
func callsOf(parts []CallPart) (calls []call) {
	for _, part := range parts {
		if part.Start != nil {
			calls = append(calls, call{Call: *part.Start})
		}
		c := &calls[part.Number]
		c.parts, c.ended = append(c.parts, part), c.ended || part.Ends
	}
	return calls
}

// channel holds this call's arguments alone, even if its parts came interleaved with those of another call.
func (c call) channel() Channel {
	var arguments strings.Builder
	for _, part := range c.parts {
		arguments.WriteString(part.Arguments)
	}
	return Channel{Name: "the arguments of " + quote(c.Name), Text: arguments.String(), Chunks: c.chunks}
}

// chunks yields each piece of the arguments, with its event.
func (c call) chunks(yield func(int, string) bool) {
	for _, part := range c.parts {
		if part.Arguments != "" && !yield(part.Event, part.Arguments) {
			return
		}
	}
}

// brokenToolCall finds a call that reuses an index, or one that has ended with arguments that are not JSON.
func brokenToolCall(r Reply, calls []call) *Fault {
	for _, c := range calls {
		if c.SharesIndex {
			return &Fault{BrokenToolCall, c.parts[0].Event, fmt.Sprintf(
				"The call to %s has the index of an earlier call, so a client joins their arguments.", quote(c.Name))}
		}
		if (c.ended || r.Complete) && !c.Freeform && !r.Damaged {
			if fault := invalidJSON(c.channel(), r.Finish); fault != nil {
				return fault
			}
		}
	}
	return nil
}

// invalidJSON accepts no arguments at all, which is how some servers call a tool that takes none.
func invalidJSON(arguments Channel, finish Finish) *Fault {
	if strings.TrimSpace(arguments.Text) == "" {
		return nil
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(arguments.Text), &json.RawMessage{}), &syntax) {
		return nil
	}
	detail := fmt.Sprintf("No client can parse %s (%v): %s.", arguments.Name, syntax, quote(arguments.Text))
	if finish.hitLimit() && int(syntax.Offset) == len(arguments.Text) {
		detail = "The token limit cut " + arguments.Name + ", so they are not JSON."
	}
	return &Fault{BrokenToolCall, arguments.eventAt(int(syntax.Offset) - 1), detail}
}
