package transport

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// askForStamps runs before connecting, because the kernel needs a moment to turn stamping on.
func askForStamps(_, _ string, raw syscall.RawConn) error {
	return raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) // newReceiver sees if it held
	})
}

// newReceiver reads with the kernel's receive timestamps, if the socket has them.
func newReceiver(conn net.Conn) (receive receiver, fromKernel bool) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	enabled := 0
	if err == nil {
		_ = raw.Control(func(fd uintptr) { enabled, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS) })
	}
	if enabled == 0 {
		return plainReceiver(conn), false
	}
	socket := &kernelSocket{raw: raw, watch: newWallWatch()}
	socket.attempt = socket.try
	return socket.receive, true
}

type kernelSocket struct {
	raw     syscall.RawConn
	watch   wallWatch
	attempt func(fd uintptr) bool // try, bound once so that a read allocates nothing

	into        []byte
	control     [64]byte
	n, controlN int
	err         error
}

func (s *kernelSocket) try(fd uintptr) (done bool) {
	for s.err = unix.EINTR; s.err == unix.EINTR; { //nolint:errorlint // a bare errno
		s.n, s.controlN, _, _, s.err = unix.Recvmsg(int(fd), s.into, s.control[:], 0)
	}
	return s.err != unix.EAGAIN //nolint:errorlint // a bare errno
}

func (s *kernelSocket) receive(into []byte) (n int, now, waited time.Duration, err error) {
	s.into = into
	if err := s.raw.Read(s.attempt); err != nil {
		return 0, 0, 0, err
	}
	clock := time.Now()
	switch now = clock.Sub(epoch); {
	case s.err != nil:
		return 0, 0, 0, os.NewSyscallError("read", s.err)
	case s.n == 0:
		return 0, 0, 0, io.EOF
	}
	return s.n, now, s.watch.waited(receivedAt(s.control[:s.controlN]), clock.UnixNano(), now), nil
}

// receivedAt returns the stamp in a control message as Unix nanoseconds, or 0.
func receivedAt(control []byte) int64 {
	const timespecBytes = 16
	if len(control) < unix.CmsgLen(timespecBytes) {
		return 0
	}
	header, data, _, err := unix.ParseOneSocketControlMessage(control)
	if err != nil || header.Level != unix.SOL_SOCKET || header.Type != unix.SCM_TIMESTAMPNS || len(data) < timespecBytes {
		return 0
	}
	return int64(binary.NativeEndian.Uint64(data))*int64(time.Second) + int64(binary.NativeEndian.Uint64(data[8:]))
}
