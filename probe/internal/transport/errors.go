package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

// A TimeoutError is a context's cause when one of tokbeat's own limits on time ran out.
type TimeoutError string

func (e TimeoutError) Error() string { return string(e) }

// An explainedError is already in a user's words, which say more than its cause does.
type explainedError struct {
	text  string
	cause error
}

func (e explainedError) Error() string { return e.text }
func (e explainedError) Unwrap() error { return e.cause }

// ErrTerminated is a context's cause when the stream is over and the server keeps the body open.
var ErrTerminated = errors.New("the stream has terminated")

// EndOf returns the End of a stream that has just stopped, given the error from Do or Feed, which may be nil.
func EndOf(err error, t0 time.Time, stream *probe.Stream) probe.End {
	if end := stream.Trace().End; end != nil { // The stream has already ended itself at a limit.
		return *end
	}
	end := probe.End{At: max(time.Since(t0).Round(time.Microsecond), stream.Trace().Duration()), Cause: probe.EOF}
	var timeout TimeoutError
	switch {
	case err == nil, errors.Is(err, ErrTerminated):
	case errors.As(err, &timeout):
		end.Cause, end.Detail = probe.Timeout, timeout.Error()
	case errors.Is(err, context.Canceled):
		end.Cause = probe.Cancelled
	case errors.Is(err, ErrBacklog):
		end.Cause, end.Detail = probe.Limit, err.Error()
	default:
		end.Cause, end.Detail = probe.Reset, Explain(err)
	}
	return end
}

// Explain puts a network error in a user's words.
func Explain(err error) string {
	var (
		lookup    *net.DNSError
		operation *net.OpError
		authority x509.UnknownAuthorityError
		invalid   *tls.CertificateVerificationError
		notTLS    tls.RecordHeaderError
	)
	switch {
	case errors.As(err, new(explainedError)):
		return err.Error()
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return "out of file descriptors; raise the limit with ulimit -n, or run fewer streams"
	case errors.As(err, &lookup):
		return "cannot find the host " + lookup.Name + " (" + lookup.Err + ")"
	case errors.Is(err, syscall.ECONNREFUSED) && errors.As(err, &operation):
		return "connection refused by " + operation.Addr.String()
	case errors.As(err, &authority):
		return "the server's certificate is from an unknown authority; to trust it, pass --cacert FILE"
	case errors.As(err, &invalid):
		return "the server's certificate is not valid: " + strings.TrimPrefix(invalid.Err.Error(), "x509: ")
	case errors.As(err, &operation) && isCertificateAlert(operation):
		alert := operation.Err.Error()
		return "the server wants a client certificate that it trusts (" + alert + "); pass --cert and --key"
	case errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return "the server does not speak TLS; try http://"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the connection was reset"
	case errors.Is(err, io.EOF):
		return "the server closed the connection without a response"
	}
	return body.Describe(err)
}

// isCertificateAlert reports whether the server rejected the handshake over the client's certificate.
// crypto/tls exports no type for the alerts that it receives, so its text is all there is to go by.
func isCertificateAlert(err *net.OpError) bool {
	return err.Op == "remote error" && strings.Contains(err.Error(), "certificate")
}
