package probe

import "tokbeat/probe/internal/wire"

// IsKnownMessage reports whether a message is in one of the dialects. Importers use it to tell a stream's messages from
// the other JSON in a log. The message is as MessageBounds takes it.
func IsKnownMessage(message string) bool { return wire.IsKnown(message) }
