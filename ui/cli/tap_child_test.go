//go:build unix

package cli

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
)

// oneCall is a shell command that sends a prompt through the tap.
const oneCall = `tokbeat ask Hi --url $OPENAI_BASE_URL --json >/dev/null`

// startWithoutTerminal keeps the terminal on which the tests may be running from the process.
func startWithoutTerminal(t *testing.T, args ...string) *process {
	t.Helper()
	p := newProcess(t, "", "tokbeat", args...)
	p.command.Stdout, p.command.Stderr, p.command.SysProcAttr = p, p, &syscall.SysProcAttr{Setsid: true}
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSignalsSentToTapReachItsCommand(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1} {
		script := oneCall + `; trap 'exit 9' INT TERM USR1; echo ready; while :; do sleep 0.05; done`
		p := startWithoutTerminal(t, "tap", "--url", fakeServer(t).URL, "--", "sh", "-c", script)
		p.awaits("ready").signal(signal).exits(9).awaits("1 stream")
	}
}

func TestCtrlCGoesToTheCommandAndTheScreenFollows(t *testing.T) {
	script := oneCall + `; echo ready; read line; echo got $line; exec cat`
	p, keyboard := onTerminal(t, "exec tokbeat tap --url "+fakeServer(t).URL+" -- sh -c '"+script+"'")
	p.awaits("ready")
	_, _ = keyboard.WriteString("keys\n")
	if printed := p.awaits("got keys").printed(); strings.Contains(printed, "\x1b") {
		t.Errorf("something was drawn over the command: %q", printed)
	}
	// A shell loses a signal that comes just before its exec, so the test waits until cat repeats a line.
	_, _ = keyboard.WriteString("more\n")
	p.awaits("more\r\nmore")
	_, _ = keyboard.WriteString("\x03")
	if printed := p.awaits("TTFT").printed(); strings.Contains(printed, leavesScreen) {
		t.Errorf("the screen did not stay: %q", printed)
	}
	_, _ = keyboard.WriteString("q")
	p.exits(exitInterrupted)
	eventually(t, func() string {
		_, after, _ := strings.Cut(p.printed(), leavesScreen)
		return after
	}, "1 stream")
}

// The signal is the command's ctrl+c, which has been slow to reach tokbeat.
func TestALateCtrlCLeavesTheScreenOpen(t *testing.T) {
	p, keyboard := onTerminal(t, "exec tokbeat tap --url "+fakeServer(t).URL+" -- sh -c '"+oneCall+"'")
	p.awaits("TTFT").signal(os.Interrupt)
	_, _ = keyboard.WriteString("?")
	p.awaits("pick to compare")
	_, _ = keyboard.WriteString("q")
	p.exits(0)
}

func TestRequestsOfOtherKindsAreCountedIfNoCallCame(t *testing.T) {
	address := freeAddress(t)
	script := `trap 'exit 0' TERM; echo ready; while :; do sleep 0.05; done`
	p := startWithoutTerminal(t, "tap", "--url", fakeServer(t).URL, "--listen", address, "--", "sh", "-c", script)
	p.awaits("OPENAI_BASE_URL=http://" + address + "/v1").awaits("ready")
	response, err := http.Get("http://" + address + "/v1/models")
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	p.signal(syscall.SIGTERM).exits(0).awaits("only 1 request of another kind")
}

func TestTapWithNoCommandHoldsEveryCallToItsLimits(t *testing.T) {
	address := freeAddress(t)
	p := startWithoutTerminal(t, "tap", "--url", fakeServer(t).URL, "--listen", address, "--fail-on", "truncated")
	p.awaits("until ctrl+c")
	tokbeat("ask", "cut", "--url", address).expect(t, exitFailed)
	p.signal(os.Interrupt).exits(exitLimitMissed).awaits("call 1: truncated was found")
}
