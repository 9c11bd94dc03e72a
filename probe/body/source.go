// Package body turns a connection's timed reads into a response's timed reads. Each byte of the body keeps the time
// of the read that brought it. net/http cannot offer that, because it waits for the rest of a chunk that it has begun.
//
// It is public only so that tokbeat's client and its importers can share it. Other programs should use package client.
package body

import (
	"errors"
	"io"

	"tokbeat/probe"
)

// A Source yields timed reads, and then io.EOF or the reason why it stopped.
type Source func() (probe.Read, error)

// FromReads is the Source of reads that have all arrived.
func FromReads(reads []probe.Read) Source {
	return func() (probe.Read, error) {
		if len(reads) == 0 {
			return probe.Read{}, io.EOF
		}
		read := reads[0]
		reads = reads[1:]
		return read, nil
	}
}

// Describe says in a few words why a Source stopped early.
func Describe(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection closed in the middle of the body"
	}
	return err.Error()
}
