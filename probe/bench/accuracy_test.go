package bench

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
)

// pacedBody asks the sender for 1,000 events, 10 ms apart.
var pacedBody = pacedRequest(1000, 10)

func ask(b *testing.B, url string) *probe.Report {
	c, err := client.New(client.Options{URL: url, Model: "m", Body: pacedBody})
	if err != nil {
		b.Fatal(err)
	}
	var stream probe.Stream
	c.Send(b.Context(), client.Call{}, &stream, nil)
	return stream.Report()
}

func openOne(b *testing.B, path string) *probe.Report {
	traces, err := replay.Open(path, replay.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return probe.Inspect(traces[0]).Report()
}

// keepBusy gives every processor two goroutines that never wait.
func keepBusy(ctx context.Context) (goroutines int) {
	goroutines = 2 * runtime.GOMAXPROCS(0)
	for range goroutines {
		go func() {
			for ctx.Err() == nil {
				runtime.KeepAlive(strings.Repeat("busy", 64))
			}
		}()
	}
	return goroutines
}

// startCapture runs tcpdump on the sender's port until stop is called.
func startCapture(b *testing.B, url, path string) (stop func()) {
	port := url[strings.LastIndex(url, ":")+1:]
	flags := []string{"-i", "lo", "-Z", "root", "--immediate-mode", "--time-stamp-precision=nano"}
	command := exec.Command("tcpdump", append(flags, "-w", path, "port", port)...)
	stderr, _ := command.StderrPipe()
	if err := command.Start(); err != nil {
		b.Skip("this needs tcpdump, and the right to capture: ", err)
	}
	if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(line, "listening") {
		b.Skip(line)
	}
	return func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
	}
}

func BenchmarkGapError(b *testing.B) {
	url, folder := startSender(b), b.TempDir()
	recording, capture := filepath.Join(folder, "r.jsonl"), filepath.Join(folder, "r.pcap")
	b.Run("tokbeat-drawing", func(b *testing.B) {
		defer startCapture(b, url, capture)()
		args := []string{"ask", "Hi", "--url", url, "--model", "m", "--body", pacedBody}
		runOnScreen(b, "■", append(args, "--record", recording, "--force")...)
		reportGapError(b, delays(openOne(b, recording)))
	})
	b.Run("tcpdump-same-stream", func(b *testing.B) {
		if _, err := os.Stat(capture); err != nil {
			b.Skip("this reads the capture that tokbeat-drawing makes")
		}
		reportGapError(b, delays(openOne(b, capture)))
	})
	for _, busy := range []bool{false, true} {
		suffix := map[bool]string{false: "-idle", true: "-busy"}[busy]
		b.Run("tokbeat"+suffix, func(b *testing.B) {
			if probe.LoadTokenizer(""); busy {
				keepBusy(b.Context())
			}
			reportGapError(b, delays(ask(b, url)))
		})
		b.Run("net-http"+suffix, func(b *testing.B) {
			if busy {
				keepBusy(b.Context())
			}
			var ms []float64
			if err := readLines(url, pacedBody, func(line string, at time.Time) {
				sent, _ := sentAt(line)
				ms = append(ms, at.Sub(sent).Seconds()*1000)
			}); err != nil {
				b.Fatal(err)
			}
			reportGapError(b, ms)
		})
	}
	// This is the remedy for a program that keeps its own processors busy: more of them than it has busy goroutines.
	b.Run("tokbeat-busy-spare", func(b *testing.B) {
		probe.LoadTokenizer("")
		busy := keepBusy(b.Context())
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(busy + 2))
		reportGapError(b, delays(ask(b, url)))
	})
}

func startTap(t testing.TB, upstream string, more ...string) string {
	address := freeAddress(t)
	args := append([]string{"tap", "--url", upstream, "--listen", address}, more...)
	return startServer(t, address, exec.Command(binary, args...))
}

const nginxConfig = `daemon off; master_process off; pid pid; error_log stderr; events {}
http {
	access_log off;
	client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
	server { listen %s; location / { proxy_pass %s; proxy_http_version 1.1; proxy_buffering off; } }
}`

func startNginx(b *testing.B, upstream string) string {
	nginx, err := exec.LookPath(cmp.Or(os.Getenv("NGINX"), "nginx"))
	if err != nil {
		b.Skip("this needs nginx, on the path or named by NGINX")
	}
	address, folder := freeAddress(b), b.TempDir()
	config := fmt.Sprintf(nginxConfig, address, upstream)
	if err := os.WriteFile(filepath.Join(folder, "nginx.conf"), []byte(config), 0o600); err != nil {
		b.Fatal(err)
	}
	return startServer(b, address, exec.Command(nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"))
}

// BenchmarkProxyDelay is the time from the sender's write to the client's kernel.
func BenchmarkProxyDelay(b *testing.B) {
	sender := startSender(b)
	for _, path := range []struct {
		name string
		url  func(*testing.B) string
	}{
		{"direct", func(*testing.B) string { return sender }},
		{"nginx", func(b *testing.B) string { return startNginx(b, sender) }},
		{"tap", func(b *testing.B) string { return startTap(b, sender, "--record", b.TempDir()) }},
	} {
		b.Run(path.name, func(b *testing.B) {
			d := probe.Summarise(delays(ask(b, path.url(b))))
			reportMetrics(b, map[string]float64{"p50-ms": d.P50, "p99-ms": d.P99})
		})
	}
}
