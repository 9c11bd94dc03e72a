package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

// binary is tokbeat, built from this checkout.
var binary string

func TestMain(m *testing.M) {
	if address := os.Getenv("BENCH_SENDER"); address != "" {
		log.Fatal(http.ListenAndServe(address, http.HandlerFunc(sendPaced)))
	}
	folder, err := os.MkdirTemp("", "tokbeat-bench")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(folder, "tokbeat")
	if output, err := exec.Command("go", "build", "-C", "../..", "-o", binary, ".").CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	status := m.Run()
	_ = os.RemoveAll(folder)
	os.Exit(status)
}

// chatEvent is one of OpenAI's, with all the fields that a real one has.
func chatEvent(quotedText, padding string) string {
	const head = `data: {"id":"chatcmpl-C9xK2mQv7LpR4tYw8ZbN3dHs6Fj1A","object":"chat.completion.chunk",` +
		`"created":1767000000,"model":"gpt-4o-2024-08-06","service_tier":"default",` +
		`"system_fingerprint":"fp_0123456789",`
	choice := `{"index":0,"delta":{"content":` + quotedText + `},"logprobs":null,"finish_reason":null}`
	return head + `"choices":[` + choice + `],"usage":null,"obfuscation":"` + padding + `"}` + "\n\n"
}

// sendPaced streams max_tokens events, gap_ms apart. Each holds the time of its sending, in its padding.
func sendPaced(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	gap, began := time.Duration(gjson.GetBytes(request, "gap_ms").Int())*time.Millisecond, time.Now()
	w.Header().Set("Content-Type", "text/event-stream")
	for i := range gjson.GetBytes(request, "max_tokens").Int() {
		time.Sleep(time.Until(began.Add(time.Duration(i+1) * gap)))
		_, _ = io.WriteString(w, chatEvent(`" word"`, strconv.FormatInt(time.Now().UnixNano(), 10)))
		if http.NewResponseController(w).Flush() != nil {
			return
		}
	}
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func sentAt(raw string) (time.Time, bool) {
	stamp := gjson.Get(strings.TrimPrefix(raw, "data: "), "obfuscation")
	return time.Unix(0, stamp.Int()), stamp.Exists()
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// startServer starts a program, waits until it accepts connections, and ends it with the test.
func startServer(t testing.TB, address string, command *exec.Cmd) string {
	t.Helper()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
	for range 2000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return "http://" + address
		}
		time.Sleep(5 * time.Millisecond)
	}
	t.Fatalf("%s never listened", command)
	return ""
}

// startSender runs sendPaced in another process.
func startSender(t testing.TB) string {
	address, command := freeAddress(t), exec.Command(os.Args[0])
	command.Env = append(os.Environ(), "BENCH_SENDER="+address)
	return startServer(t, address, command)
}

// runOnScreen runs tokbeat on a 120×40 terminal until it has drawn a text, and says how long that took.
func runOnScreen(t testing.TB, until string, args ...string) time.Duration {
	command := exec.Command(binary, args...)
	command.Env = append(os.Environ(), "TERM=xterm-256color", "CI=")
	began := time.Now()
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	for lines := bufio.NewScanner(terminal); !strings.Contains(lines.Text(), until); {
		if !lines.Scan() {
			t.Fatalf("%q was never drawn", until)
		}
	}
	took := time.Since(began)
	_, _ = terminal.WriteString("q")
	_, _ = io.Copy(io.Discard, terminal)
	_ = command.Wait()
	return took
}

// runTokbeat runs tokbeat, and returns its output and its peak memory in MB.
func runTokbeat(t testing.TB, args ...string) (output []byte, peak float64) {
	command := exec.Command(binary, args...)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// The peak that wait reports would be this process's own, inherited across the fork.
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
		_, kilobytes, alive := strings.Cut(string(status), "VmHWM:")
		if !alive {
			break
		}
		_, _ = fmt.Sscan(kilobytes, &peak)
	}
	if err := command.Wait(); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return stdout.Bytes(), peak / 1024
}

// delays returns how long after its sending each event is said to have arrived, in milliseconds.
func delays(r *probe.Report) (ms []float64) {
	for i := range r.Counts.Events {
		if sent, ok := sentAt(r.Raw(r.Event(i))); ok {
			ms = append(ms, r.Trace.Header.Started.Round(0).Add(r.Event(i).At).Sub(sent).Seconds()*1000)
		}
	}
	return ms
}

// reportGapError compares each measured gap with the gap between the two times of sending.
func reportGapError(b *testing.B, delays []float64) {
	errors := make([]float64, len(delays)-1)
	for i := range errors {
		errors[i] = math.Abs(delays[i+1] - delays[i])
	}
	d := probe.Summarise(errors)
	reportMetrics(b, map[string]float64{"p50-ms": d.P50, "p99-ms": d.P99})
}

func reportMetrics(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op") // A zero hides this metric, which means nothing here.
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}

func pacedRequest(events, gapMs int) string {
	return fmt.Sprintf(`{"max_tokens":%d,"gap_ms":%d}`, events, gapMs)
}

// readLines is what an ordinary client does: it reads lines, and looks at its clock after each.
func readLines(url, body string, each func(line string, at time.Time)) error {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if line := lines.Text(); strings.HasPrefix(line, "data: {") {
			each(line, time.Now())
		}
	}
	return lines.Err()
}
