package cli

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tokbeat/probe"
)

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// A process is a running program, and all that it has printed.
type process struct {
	t       *testing.T
	command *exec.Cmd
	mu      sync.Mutex
	output  strings.Builder
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

func (p *process) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func newProcess(t *testing.T, folder, name string, args ...string) *process {
	p := &process{t: t, command: exec.CommandContext(t.Context(), name, args...)}
	p.command.Dir = folder
	return p
}

func startProcess(t *testing.T, folder, name string, args ...string) *process {
	t.Helper()
	p := newProcess(t, folder, name, args...)
	p.command.Stdout, p.command.Stderr = p, p
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

// eventually waits for something that another process does. Its deadline only ends a test that has failed.
func eventually(t *testing.T, text func() string, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(text(), want); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%q never came in:\n%s", want, text())
		}
	}
}

func (p *process) awaits(text string) *process {
	p.t.Helper()
	eventually(p.t, p.printed, text)
	return p
}

func (p *process) signal(signal os.Signal) *process {
	_ = p.command.Process.Signal(signal) // exits sees if it did not arrive
	return p
}

func (p *process) exits(status int) *process {
	p.t.Helper()
	if _ = p.command.Wait(); p.command.ProcessState.ExitCode() != status {
		p.t.Fatalf("%v, want status %d:\n%s", p.command.ProcessState, status, p.printed())
	}
	return p
}

func fileText(pattern string) func() string {
	return func() (text string) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			text += string(content)
		}
		return text
	}
}

func TestSignalsKeepWhatHadArrived(t *testing.T) {
	for signal, want := range map[syscall.Signal]struct {
		status int
		ending string
	}{
		syscall.SIGINT:  {130, probe.WasCancelled},
		syscall.SIGTERM: {130, probe.WasCancelled},
		syscall.SIGKILL: {-1, probe.Truncated},
	} {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		p := startProcess(t, "", "tokbeat", "ask", "hang", "--url", fakeServer(t).URL, "--record", path)
		eventually(t, fileText(path), " word")
		printed := p.signal(signal).exits(want.status).printed()
		if signal != syscall.SIGKILL && !strings.Contains(printed, "cancelled") {
			t.Errorf("%v: no report in %q", signal, printed)
		}
		if r := reportOf(t, "replay", path); r.Answer != " word" || r.Ending.Kind != want.ending {
			t.Errorf("%v: %q, %+v", signal, r.Answer, r.Ending)
		}
	}
}

func TestAnInterruptedLoadStillReports(t *testing.T) {
	folder := t.TempDir()
	p := startProcess(t, "", "tokbeat", "load", "--url", fakeServer(t).URL, "--duration", "1h", "--record", folder)
	eventually(t, fileText(filepath.Join(folder, "000009*")), `"end"`)
	p.signal(os.Interrupt).exits(exitInterrupted).awaits("stopped  interrupted").awaits("All users together")
}

func TestAClosedOutputEndsQuietly(t *testing.T) {
	reader, writer, _ := os.Pipe()
	_ = reader.Close()
	p := newProcess(t, "", "tokbeat", "demo")
	p.command.Stdout, p.command.Stderr = writer, p
	if err := p.command.Run(); err != nil || p.printed() != "" {
		t.Errorf("%v: %s", err, p.printed())
	}
}

func TestRunningOutOfFilesIsNamed(t *testing.T) {
	const load = "tokbeat load --same-prompts --prompt hang --concurrency 80 --timeout 1s --url "
	line := "ulimit -n 40; exec " + load + fakeServer(t).URL
	startProcess(t, "", "sh", "-c", line).exits(exitFailed).awaits("out of file descriptors; raise the limit")
}

// An app is pointed at tap, which is pointed at serve, which replays a cut stream.
func TestServeThroughTap(t *testing.T) {
	folder, served, tapped := t.TempDir(), freeAddress(t), freeAddress(t)
	recording := fmt.Sprintf(`{"tokbeat":1}
{"t_ms":5,"data":%q}
{"t_ms":200,"end":"reset"}`, word)
	_ = os.WriteFile(filepath.Join(folder, "cut.jsonl"), []byte(recording), 0o600)
	server := startProcess(t, folder, "tokbeat", "serve", "cut.jsonl", "--listen", served).awaits("until ctrl+c")
	tapArgs := []string{"tap", "--url", served, "--listen", tapped, "--record", "calls", "--json"}
	tap := startProcess(t, folder, "tokbeat", tapArgs...).awaits("until ctrl+c")

	const keyHeader = "Authorization: Bearer sk-the-apps-key"
	tokbeat("ask", "Hi", "--model", "m", "--url", tapped, "-H", keyHeader).expect(t, exitFailed, "cut short")
	tap.awaits(`"answer":" word"`).awaits(`"kind":"truncated"`).signal(os.Interrupt).exits(exitInterrupted)
	server.signal(os.Interrupt).exits(exitInterrupted)
	kept := fileText(filepath.Join(folder, "calls", "*.jsonl"))()
	if !strings.Contains(kept, `"end":"reset"`) || strings.Contains(kept+tap.printed(), "sk-the") {
		t.Errorf("tap recorded:\n%s", kept)
	}
}
