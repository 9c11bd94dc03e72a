//go:build !unix

package replay

import "os"

// tryLock takes no lock, since one of Windows's would also keep a recording from being read as it grows.
func tryLock(*os.File) bool { return true }
