// Package replay is for streams at rest: it opens recordings and other tools' captures, writes recordings, and serves
// a stream again at its own timing.
//
// The core for other programs is:
//
//   - [OpenInputs], [OpenInput] and [ReadInput], which recognise files by their content and return their streams as a
//     [probe.Collection]; [Open] and [Read] return a file's streams as plain traces;
//   - [Write] and [Recorder], which write a recording;
//   - [Server], which answers requests with a recording.
//
// [Destination], [FileSeries], [Folder] and the names of a load run's files are public for the sake of tokbeat's own
// commands, and their errors name those commands' flags.
package replay
