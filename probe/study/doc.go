// Package study holds the two experiments that take several streams, sent one at a time.
//
// The first compares two endpoints, called sides A and B. [Alternate] sends them the same prompt in turn. [Compare]
// takes each figure's median on both sides, and states only the differences that are larger than the streams' own
// spread.
//
// The second divides the time to the first token into its parts. [WaitPlan.Run] sends short requests that differ in one
// condition each, such as a new connection or a repeated prompt, and takes each part's cost from the differences.
//
// The package is public for the sake of tokbeat's compare and ttft commands. Other programs can use it, but
// [tokbeat/probe], [tokbeat/probe/client] and [tokbeat/replay] are the packages that are designed for them.
package study
