package cli

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tokbeat/probe"
)

// TestMain also makes the test binary answer to the name tokbeat, for tests that need a process of their own.
func TestMain(m *testing.M) {
	if isTestProcess := !strings.HasPrefix(filepath.Base(os.Args[0]), "tokbeat"); isTestProcess {
		clearEndpointVariables()
		_ = os.Setenv("TOKBEAT_NO_HISTORY", "1") // No test may touch the user's own state folder.
	}
	run := func() { os.Exit(Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
	testscript.Main(m, map[string]func(){"tokbeat": run})
}

// clearEndpointVariables keeps the tests from using a key, an endpoint or a proxy of the machine's.
func clearEndpointVariables() {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if name == "TOKBEAT_URL" || strings.HasSuffix(upper, "_API_KEY") || strings.HasSuffix(upper, "_PROXY") {
			_ = os.Unsetenv(name)
		}
	}
}

// An outcome is what one invocation of the program did.
type outcome struct {
	status         int
	stdout, stderr string
}

func tokbeat(args ...string) outcome { return tokbeatReading("", args...) }

func tokbeatReading(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// expect checks the status, and that standard error has each of some texts.
func (o outcome) expect(t *testing.T, status int, says ...string) outcome {
	t.Helper()
	if o.status != status {
		t.Fatalf("status %d, want %d\nstderr: %s\nstdout: %.2000s", o.status, status, o.stderr, o.stdout)
	}
	for _, text := range says {
		if !strings.Contains(o.stderr, text) {
			t.Errorf("stderr lacks %q:\n%s", text, o.stderr)
		}
	}
	return o
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}

// reportOf runs a command that must succeed, and reads its JSON report.
func reportOf(t *testing.T, args ...string) *probe.Report {
	t.Helper()
	return decode[*probe.Report](t, tokbeat(append(args, "--json")...).expect(t, 0).stdout)
}

func findingIDs(r *probe.Report) string {
	var ids []string
	for _, finding := range r.Findings {
		ids = append(ids, finding.ID)
	}
	return strings.Join(ids, ",")
}

func hasAnyFinding(r *probe.Report, ids ...string) bool {
	return slices.ContainsFunc(r.Findings, func(f probe.Finding) bool { return slices.Contains(ids, f.ID) })
}

func near(t *testing.T, name string, got probe.Figure, want, within float64) {
	t.Helper()
	if !got.Known || math.Abs(got.Value-want) > within {
		t.Errorf("%s = %+v, want %v within %v", name, got, want, within)
	}
}

// needs skips a test whose variable is not set. .ci/run sets them all, and fails on any skip.
func needs(t *testing.T, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skip(variable + " is not set")
	}
	return value
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
