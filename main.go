// Tokbeat is a terminal instrument for LLM token streams.
package main

import (
	"os"

	"tokbeat/ui/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
