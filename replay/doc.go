// Package replay is for streams at rest: it writes and reads recordings,
// opens other tools' captures, and serves a stream again at its own timing.
package replay
