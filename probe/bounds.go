package probe

import "tokbeat/probe/internal/wire"

// DoneMessage is the message that is not JSON and ends a stream in any dialect.
const DoneMessage = wire.DoneSentinel

// MessageBounds reports whether a message is one that only ever comes first in a stream, or one that ends a stream,
// in any of the dialects. Importers use it to split a log of several streams.
//
// The message is an event's payload without its framing, such as the text after "data: ". It may be cut short.
// Not every dialect marks its first and its last message, so false does not mean that a message is in the middle.
func MessageBounds(message string) (first, last bool) { return wire.Bounds(message) }
