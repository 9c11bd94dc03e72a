package capture

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
)

var errAgentLog = fmt.Errorf("%w: it is a coding agent's log, whose records mix the turns of the user, the tools and "+
	"the model, and hold none of the model's own events.\n"+
	"Record the agent's calls with tokbeat tap. Claude Code logs the events with --include-partial-messages",
	ErrNoStream)

// agentNames are fields and kinds of record that only coding agents' logs have. A log needs every name of one row.
var agentNames = [][]string{
	{"parent_tool_use_id"}, {"parentUuid"}, {"session_id", "subtype"}, // Claude Code, and those that copy its format
	{"sessionUpdate"},                                               // the Agent Client Protocol
	{"assistantMessageEvent"}, {"agent_start"}, {"parentId", "cwd"}, // pi
	{"codex_event"}, {"task_started"}, {"agent_message_delta"}, {"item/agentMessage/delta"}, // Codex
	{"item.completed"}, {"session_meta"}, {"response_item"},
	{"session_id", "init", "role"}, // Gemini CLI
	{"sessionID", "part"},          // opencode
	{"assistant.message_delta"},    // Copilot
}

// isAgentLog goes by a file's start. Such a log may wrap a model's events, and is otherwise no stream: read by one
// field, it would give thoughts for the answer, and the user's time between two turns for a stall.
func isAgentLog(start string) bool {
	lacks := func(name string) bool { return !strings.Contains(start, `"`+name+`"`) }
	return slices.ContainsFunc(agentNames, func(names []string) bool { return !slices.ContainsFunc(names, lacks) })
}

// skipWholeCopies turns into prose the finished replies that a program logged beside their events. Those are the ones
// whose id was streamed, and those inside the records of a log that has events.
func skipWholeCopies(entries []*entry, ofAgent bool) {
	var copies, events []*entry
	for _, e := range entries {
		if e.kind != bareJSON && e.kind != sseData || !e.isKnown {
			continue
		}
		isWholeReply := false
		if e.kind == bareJSON && !strings.Contains(e.text, `"delta"`) { // The search for a delta only saves time.
			_, isWholeReply = probe.MessageContent(e.text)
		}
		if isWholeReply {
			copies = append(copies, e)
		} else {
			events = append(events, e)
		}
	}
	if len(copies) == 0 {
		return
	}
	streamedIDs := map[string]bool{}
	for _, e := range events {
		for _, path := range []string{"id", "message.id", "response.id"} {
			if id := e.get(path).Str; id != "" {
				streamedIDs[id] = true
			}
		}
	}
	for _, e := range copies {
		if streamedIDs[e.get("id").Str] || e.isWrapped && (ofAgent || len(events) > 0) {
			e.kind, e.isKnown = prose, false
		}
	}
}
