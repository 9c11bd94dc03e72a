// Package client sends prompts, and feeds the replies to package probe with the time that each byte arrived.
//
// It is part of the core for other programs, with probe and replay. Make a [Client] with [New], pass a [probe.Stream]
// to [Client.Send], and ask the stream for its report. [ReadPipe] does the same for a reply that another program, such
// as curl, prints.
//
// A Client takes keys and proxies only from [Options].Getenv, follows no redirect, and has no default host. It sends a
// request twice only if the server cannot have processed it, or rejected its stream_options.
//
// [Describe], [PromptOf], [ParseURL], [ProxyFrom], [Providers], [KeysIn] and [WithoutMeter] are public for the sake of
// tokbeat's own commands.
package client
