package probe

import "tokbeat/probe/internal/wire"

// IsKnownMessage reports whether a message is in one of the dialects. Importers use it to tell a stream's messages from
// the other JSON in a log. The message is as MessageBounds takes it.
func IsKnownMessage(message string) bool { return wire.IsKnown(message) }

// MessageContent reports whether a message has output in one of the dialects, and whether it is a whole reply, as one
// that was not streamed is. Importers use it to tell a stream's messages from a program's copy of the finished reply.
func MessageContent(message string) (hasOutput, isWholeReply bool) { return wire.Content(message) }
