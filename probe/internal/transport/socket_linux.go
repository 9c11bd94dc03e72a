package transport

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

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

	data    []byte // only as large as this connection's reads have been
	control [64]byte
	message unix.Msghdr
	vector  unix.Iovec
	errno   unix.Errno
}

// receiveBuffers are lent for one system call, so that a thousand waiting connections do not hold one each.
var receiveBuffers = sync.Pool{New: func() any { return new([receiveBytes]byte) }}

// try makes the system call itself, because unix.Recvmsg allocates for the sender's address each time.
func (s *kernelSocket) try(fd uintptr) (done bool) {
	buffer := receiveBuffers.Get().(*[receiveBytes]byte)
	defer receiveBuffers.Put(buffer)
	s.vector, s.message = unix.Iovec{Base: &buffer[0]}, unix.Msghdr{Iov: &s.vector, Iovlen: 1, Control: &s.control[0]}
	s.vector.SetLen(len(buffer))
	s.message.SetControllen(len(s.control))
	var n uintptr
	for s.errno = unix.EINTR; s.errno == unix.EINTR; { // the socket never blocks, so the scheduler need not be told
		n, _, s.errno = unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&s.message)), 0)
	}
	if s.vector.Base = nil; s.errno == 0 {
		s.data = append(s.data[:0], buffer[:n]...)
	}
	return s.errno != unix.EAGAIN
}

func (s *kernelSocket) receive() (data []byte, now, waited time.Duration, err error) {
	if err := s.raw.Read(s.attempt); err != nil {
		return nil, 0, 0, err
	}
	clock := time.Now()
	switch now = clock.Sub(epoch); {
	case s.errno != 0:
		return nil, 0, 0, os.NewSyscallError("read", s.errno)
	case len(s.data) == 0:
		return nil, 0, 0, io.EOF
	}
	return s.data, now, s.watch.waited(receivedAt(s.control[:s.message.Controllen]), clock.UnixNano(), now), nil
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
