//go:build !linux

package transport

import (
	"net"
	"syscall"

	"tokbeat/probe"
)

// enableTimestamps does nothing, because tokbeat reads the kernel's timestamps only on Linux.
func enableTimestamps(_, _ string, _ syscall.RawConn) error { return nil }

func newReceiver(conn net.Conn) (receiver, probe.Clock) { return plainReceiver(conn), probe.ClockRead }
