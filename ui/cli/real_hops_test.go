package cli

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// askThrough starts a real proxy in front of the real server, and asks through it.
// config has a place for the proxy's address and one for the server's, and its path follows args.
func askThrough(t *testing.T, program, config string, args ...string) *probe.Report {
	t.Helper()
	upstream, folder := strings.TrimPrefix(needs(t, "REAL_DIRECT_URL"), "http://"), t.TempDir()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, path := listener.Addr().String(), filepath.Join(folder, "config")
	listener.Close()
	if err := os.WriteFile(path, fmt.Appendf(nil, config, address, upstream), 0o600); err != nil {
		t.Fatal(err)
	}
	proxy := exec.Command(program, append(args, path)...)
	proxy.Env = []string{"HOME=" + folder}
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = proxy.Process.Kill(), proxy.Wait() }()
	for range 200 {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return reportOf(t, "ask", "Hi", "--url", address, "--max-tokens", "400")
}

// checkCure checks that the report from before names the cure, and that the one from after shows no buffering.
func checkCure(t *testing.T, before, after *probe.Report, id, cure string) {
	t.Helper()
	t.Logf("before: %s\nafter: %s", before.Verdict().Text, after.Verdict().Text)
	if finding, _ := before.Finding(id); !strings.Contains(finding.Advice, cure) {
		t.Errorf("want %s with %q: %+v", id, cure, before.Findings)
	}
	if hasAnyFinding(after, "bursty", "buffered") {
		t.Errorf("with the cure: %+v", after.Findings)
	}
}

func TestRealHAProxy(t *testing.T) {
	const config = `defaults
 mode http
 timeout connect 2s
 timeout client 1m
 timeout server 1m
listen front
 bind %s
 server llama %s
`
	program := needs(t, "REAL_HAPROXY")
	// Without maxconn it would ask for more open files than a container may have.
	args := []string{"-db", "-n", "20", "-f"}
	cured := config + " option http-no-delay\n"
	before, after := askThrough(t, program, config, args...), askThrough(t, program, cured, args...)
	checkCure(t, before, after, "bursty", "option http-no-delay")
}

func TestRealCaddy(t *testing.T) {
	const config = `{
	admin off
	default_bind 127.0.0.1
}
http://%s {
	reverse_proxy %s {
		response_buffers 1MiB
	}
}
`
	program, args := needs(t, "REAL_CADDY"), []string{"run", "--adapter", "caddyfile", "--config"}
	cured := strings.Replace(config, "response_buffers 1MiB", "", 1)
	before, after := askThrough(t, program, config, args...), askThrough(t, program, cured, args...)
	checkCure(t, before, after, "buffered", "In Caddy, remove response_buffers")
}
