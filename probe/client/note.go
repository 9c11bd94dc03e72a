package client

import (
	"context"

	"tokbeat/probe"
)

// Note returns the client's note as a stream would have it: without the credentials that the client sends.
func (c *Client) Note() string {
	var sent probe.Collector
	_, request := c.build(context.Background(), Call{})
	probe.WithoutCredentials(&sent).Begin(probe.Header{Request: request, Note: c.options.Note})
	return sent.Trace.Header.Note
}
