// Package replay is for streams at rest: it opens recordings and other tools' captures, writes recordings, and serves
// a stream again at its own timing.
//
// The core for other programs is:
//
//   - [OpenInput] and [ReadInput], which recognise a file by its content and return its streams as a
//     [probe.Collection]; [Open] and [Read] return a file's streams as plain traces;
//   - [Write] and [Recorder], which write a recording;
//   - [Server], which answers requests with a recording.
//
// [Destination], [FileSeries], [Folder] and the names of a load run's files are public for the sake of tokbeat's own
// commands, and their errors name those commands' flags.
package replay
