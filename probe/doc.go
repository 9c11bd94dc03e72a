// Package probe measures an LLM token stream. It turns timed reads into events, figures and findings.
//
// Every source of a stream, live or stored, feeds a [Sink]. A [Stream] is the Sink that decodes what it is fed, and a
// [Report] depends only on what the Stream had been fed by some moment. Nothing here reads a clock, so a replay gives
// the same report as the live stream did.
//
// # The core for other programs
//
// Most programs need four things, and the examples show each:
//
//   - Open. [tokbeat/replay.Open] reads a recording, or another tool's capture, into a [Trace] for each stream.
//     A program that has its own times can fill a Trace itself, with bytes, messages or events: see [Unit].
//   - Inspect. [Inspect] decodes a Trace into a Stream. For a live source, call the Sink methods of a zero Stream.
//   - Report. [Stream.Report] and [Stream.ReportAt] give the [Metrics], each [Finding] and the [Report.Verdict].
//     A Report's JSON is what tokbeat prints with --json, and [SLO] checks a Report against limits.
//   - Send. [tokbeat/probe/client.Client.Send] sends a prompt and feeds the reply to a Stream.
//
// A number that the source cannot give is never 0: it is a [Figure] that is not Known, with a Reason. Times in a Trace
// or an [Event] are durations, and those in a Report's fields are milliseconds. Sentences, such as a finding's Summary
// or an ending's Detail, are for people and may be reworded. A program should go by IDs, kinds and an [EndCode].
//
// Before a stream is stored or shared, [WithoutCredentials] removes its keys, and [Stream.Redacted] its text.
// A [Collection] holds several streams, and [Collection.Report] says where their time went and what only many can show.
//
// # Public for tokbeat's own sake
//
// The names below are exported because tokbeat's other packages need them. They keep working from one release to the
// next, but another program is unlikely to want them.
//
//   - For the screen: [GapSize], [Report.IsLongSilence], [Projection], [WhatIf], [Report.ChunkRate],
//     [Report.TotalRate], [Event.IsBinary], [Summary], [Row] and [Stream.Events].
//   - For the commands' flags and messages: [Dialects], [Tokenizers], [FindingIDs], [SafeURL], [IsPlainHeader],
//     [Ending.HasAdvice] and [Report.WhyUnseen].
//   - For recordings and importers: [Redaction], [Masking], [CutRecording], [MessageBounds] and [DoneMessage].
//   - For the client and load runs: [LoadTokenizer], [Stream.Terminated], [RunPosition], [Summarise] and
//     [SummariseFigures].
package probe
