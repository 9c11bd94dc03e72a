package client

import (
	"errors"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

// peekBytes holds any error message or list of models.
const peekBytes = 4 << 20

var errPeeked = errors.New("peeked far enough")

// peek decodes the start of a body, and returns a source that yields it again.
func peek(encoding string, source body.Source) (text string, again body.Source) {
	var taken []probe.Read
	var decoded strings.Builder
	_ = body.Decode(encoding, func() (probe.Read, error) {
		read, err := source()
		if err == nil {
			taken = append(taken, read)
		}
		return read, err
	}, func(read probe.Read) error {
		if decoded.WriteString(read.Data); decoded.Len() > peekBytes {
			return errPeeked
		}
		return nil
	})
	return decoded.String(), prepend(taken, source) // A source that has ended repeats its error.
}

// prepend returns a source that yields reads before those of rest.
func prepend(reads []probe.Read, rest body.Source) body.Source {
	first := body.FromReads(reads)
	return func() (probe.Read, error) {
		if read, err := first(); err == nil {
			return read, nil
		}
		return rest()
	}
}
