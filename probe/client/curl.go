package client

import "tokbeat/probe/curl"

// WithoutMeter removes curl's progress meter, which 2>&1 puts in front of whatever comes next.
func WithoutMeter(text string) string { return curl.WithoutMeter(text) }

// KeysIn finds the credentials that curl -v, a pasted command or a log shows. As a request's
// headers, they let probe.WithoutCredentials overwrite them where the server repeats them.
func KeysIn(text string) map[string]string { return curl.KeysIn(text) }
