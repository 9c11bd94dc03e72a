// Package probe turns timed reads into events, figures and findings.
//
// Every source of a stream, live or at rest, feeds a [Sink]. A [Stream] is the
// Sink that understands what it is fed, and a [Report] is a pure function of a
// prefix of it. Nothing here reads a clock, so a replay equals the live run.
package probe
