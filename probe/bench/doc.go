// Package bench measures tokbeat beside its peers, on Linux. It is a module of
// its own, so that the product does not depend on them. docs/performance.md has
// the commands and the figures.
package bench
