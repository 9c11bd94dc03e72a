package probe_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"syscall"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/internal/transport"
)

// This fails if the transport rewords a message and End.Code is not given the new words.
func TestTheTransportsMessagesHaveTheirCodes(t *testing.T) {
	certificateAlert := &net.OpError{Op: "remote error", Err: errors.New("tls: certificate required")}
	for _, c := range []struct {
		err       error
		code      probe.EndCode
		hasAdvice bool
	}{
		{syscall.EMFILE, probe.EndOutOfFiles, true},
		{x509.UnknownAuthorityError{}, probe.EndTLSSetup, true},
		{certificateAlert, probe.EndTLSSetup, true},
		{tls.RecordHeaderError{}, probe.EndTLSSetup, true},
		{transport.ErrBacklog, probe.EndOverLimit, false},
		{syscall.ECONNRESET, probe.NoEndCode, false},
	} {
		end := probe.End{Cause: probe.Reset, Detail: transport.Explain(c.err)}
		ending := probe.Inspect(probe.Trace{End: &end}).Report().Ending
		if ending.Code != c.code || ending.HasAdvice() != c.hasAdvice {
			t.Errorf("%+v, want code %d and advice %v", ending, c.code, c.hasAdvice)
		}
	}
}
