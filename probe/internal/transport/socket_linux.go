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

	"tokbeat/probe"
)

// enableTimestamps is a net.Dialer's Control. It runs before connecting, because the kernel needs a moment to start
// timestamping. A kernel that refuses is no error: newReceiver then falls back to the time of the read.
func enableTimestamps(_, _ string, raw syscall.RawConn) error {
	return raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	})
}

func hasTimestamps(raw syscall.RawConn) bool {
	enabled := 0
	_ = raw.Control(func(fd uintptr) {
		enabled, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS)
	})
	return enabled != 0
}

// newReceiver reads with the kernel's receive timestamps if the socket has them, and names the clock that it uses.
func newReceiver(conn net.Conn) (receiver, probe.Clock) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil || !hasTimestamps(raw) {
		return plainReceiver(conn), probe.ClockRead
	}
	r := &kernelReceiver{raw: raw, clock: newWallClock()}
	r.boundRecvmsg = r.recvmsg
	return r.receive, probe.ClockKernel
}

// A kernelReceiver reads with recvmsg, which returns the packet's timestamp beside its data.
type kernelReceiver struct {
	raw          syscall.RawConn
	clock        wallClock
	boundRecvmsg func(fd uintptr) bool // made once, so that a read allocates nothing

	// These are the arguments and the results of the latest system call.
	data    []byte // only as large as this connection's reads have been
	control [64]byte
	message unix.Msghdr
	vector  unix.Iovec
	errno   unix.Errno
}

// receiveBuffers are lent for one system call, so that a thousand waiting connections do not hold one each.
var receiveBuffers = sync.Pool{New: func() any { return new([receiveBytes]byte) }}

// recvmsg returns false if there is nothing to read yet. It makes the system call itself, because unix.Recvmsg
// allocates for the sender's address each time. The socket never blocks, so RawSyscall is safe.
func (r *kernelReceiver) recvmsg(fd uintptr) (done bool) {
	buffer := receiveBuffers.Get().(*[receiveBytes]byte)
	defer receiveBuffers.Put(buffer)
	r.vector = unix.Iovec{Base: &buffer[0]}
	r.vector.SetLen(len(buffer))
	r.message = unix.Msghdr{Iov: &r.vector, Iovlen: 1, Control: &r.control[0]}
	r.message.SetControllen(len(r.control))
	var n uintptr
	for r.errno = unix.EINTR; r.errno == unix.EINTR; {
		n, _, r.errno = unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&r.message)), 0)
	}
	r.vector.Base = nil // A waiting connection must not keep the buffer from being collected.
	if r.errno == 0 {
		r.data = append(r.data[:0], buffer[:n]...)
	}
	return r.errno != unix.EAGAIN
}

func (r *kernelReceiver) receive() (rawRead, error) {
	if err := r.raw.Read(r.boundRecvmsg); err != nil {
		return rawRead{}, err
	}
	now := time.Now()
	switch {
	case r.errno != 0:
		return rawRead{}, os.NewSyscallError("read", r.errno)
	case len(r.data) == 0:
		return rawRead{}, io.EOF
	}
	read := rawRead{data: r.data, returnedAt: now.Sub(epoch)}
	receivedNs := parseTimestamp(r.control[:r.message.Controllen])
	read.waited = r.clock.waited(receivedNs, now.UnixNano(), read.returnedAt)
	return read, nil
}

// parseTimestamp returns the timestamp in a control message as Unix nanoseconds, or 0 if there is none.
func parseTimestamp(control []byte) int64 {
	const timespecBytes = 16
	if len(control) < unix.CmsgLen(timespecBytes) {
		return 0
	}
	header, timespec, _, err := unix.ParseOneSocketControlMessage(control)
	isTimestamp := header.Level == unix.SOL_SOCKET && header.Type == unix.SCM_TIMESTAMPNS
	if err != nil || !isTimestamp || len(timespec) < timespecBytes {
		return 0
	}
	seconds, nanoseconds := binary.NativeEndian.Uint64(timespec), binary.NativeEndian.Uint64(timespec[8:])
	return int64(seconds)*int64(time.Second) + int64(nanoseconds)
}
