//go:build !unix

package cli

import "os"

var otherChildSignals []os.Signal

// cameFromKeyboard is always true, because Windows sends each of a console's events to all of its processes.
func cameFromKeyboard(os.Signal) bool { return true }
