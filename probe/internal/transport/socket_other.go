//go:build !linux

package transport

import (
	"net"
	"syscall"
)

func askForStamps(_, _ string, _ syscall.RawConn) error { return nil }

func newReceiver(conn net.Conn) (receive receiver, fromKernel bool) {
	return plainReceiver(conn), false
}
