package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

const word = `data: {"choices":[{"delta":{"content":" word"}}]}` + "\n\n"

// chatEvent is an event that carries some text, which must be escaped for JSON already.
func chatEvent(text string) string { return strings.Replace(word, " word", text, 1) }

// fakeServer streams three words, unless the prompt asks it to go wrong.
func fakeServer(t *testing.T) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		send := func(text string) {
			_, _ = io.WriteString(w, text)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(2 * time.Millisecond)
		}
		switch prompt := gjson.GetBytes(sent, "messages.0.content").Str; {
		case r.Method == http.MethodGet:
			send(`{"data":[{"id":"fake"}]}`)
		case prompt == "401":
			echoesKey := `{"error":{"message":"bad key \u001b[2J` + r.Header.Get("Authorization") + `"}}`
			http.Error(w, echoesKey, http.StatusUnauthorized)
		case prompt == "html":
			send("<html><body>Sign in</body></html>")
		case prompt == "whole":
			send(`{"choices":[{"message":{"content":"All at once."},"finish_reason":"stop"}]}`)
		case prompt == "own":
			send(`data: {"piece":"The"}` + "\n\n")
			send(`data: {"piece":" sea"}` + "\n\n")
		case prompt == "down":
			send(`{"detail":"the model is down"}`)
		case prompt == "done":
			send("data: [DONE]\n\n")
		case prompt == "empty":
		case prompt == "headers":
			send(chatEvent(r.Header.Get("Accept-Encoding")+"|"+r.Header.Get("Accept")) + "data: [DONE]\n\n")
		case prompt == "cut":
			send(word)
		case prompt == "hang":
			send(word)
			<-r.Context().Done()
		default:
			lastWord := " " + r.Header.Get("X-Side") // so that a test can see which headers arrived
			if r.Header.Get("Authorization") != "" {
				lastWord += "keyed"
			}
			for _, text := range []string{" one", " two", lastWord} {
				send(chatEvent(text))
			}
			usage := fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":3}}`, len(sent)/4)
			send("data: " + usage + "\n\ndata: [DONE]\n\n")
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestStories(t *testing.T) {
	a, b := fakeServer(t), fakeServer(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("A", a.URL)
			env.Setenv("B", b.URL)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARGS… runs tokbeat, and wants exactly that status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := 0, ts.Exec("tokbeat", args[1:]...)
				if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
					status = exit.ExitCode()
				}
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("status %d, want %s", status, args[0])
				}
			},
		},
	})
}

var (
	exampleLine = regexp.MustCompile(`(?m)^ *((?:curl .*\| )?tokbeat .*)$`)
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
)

// TestExamples runs each example of the help, the README and the manual in a shell.
// A fake server takes the place of localhost:8080.
func TestExamples(t *testing.T) {
	texts := map[string]string{"tokbeat": ""}
	for _, command := range (&session{}).rootCommand().Commands() {
		texts[command.Name()] = ""
	}
	for name := range texts {
		args := slices.DeleteFunc([]string{name, "--help"}, func(arg string) bool { return arg == "tokbeat" })
		help := tokbeat(args...).expect(t, 0).stdout
		if _, texts[name], _ = strings.Cut(help, "\nExamples:\n"); texts[name] == "" {
			t.Errorf("the help of %s does not end in examples", name)
		}
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		for _, block := range shellBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			texts[filepath.Base(page)] += strings.ReplaceAll(block[1], "go run . ", "tokbeat ")
		}
	}
	server := fakeServer(t)
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			for _, match := range exampleLine.FindAllStringSubmatch(text, -1) {
				line := strings.ReplaceAll(match[1], "localhost:8080", server.Listener.Addr().String())
				runExample(t, folder, strings.ReplaceAll(line, "127.0.0.1:8787", freeAddress(t)))
			}
		})
	}
}

func runExample(t *testing.T, folder, line string) {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil && strings.HasPrefix(line, "curl") {
		t.Skip("this example needs curl")
	}
	if tap, _, hasCommand := strings.Cut(line, " -- "); hasCommand {
		line = tap + ` -- sh -c 'tokbeat ask Hi --url "$OPENAI_BASE_URL"'` // The example's own app does not exist.
	} else if strings.HasPrefix(line, "tokbeat serve") || strings.HasPrefix(line, "tokbeat tap") {
		server := startProcess(t, folder, "sh", "-c", "exec "+line).awaits("until ctrl+c")
		server.signal(os.Interrupt).exits(exitInterrupted)
		return
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", line, err, output)
	}
}

func TestAFullDiskDoesNotStopTheMeasurement(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	out := tokbeat("ask", "Hi", "--url", fakeServer(t).URL, "--record", "/dev/full")
	out.expect(t, exitFailed, "the recording is incomplete", "no space left")
	if !strings.Contains(out.stdout, "3 server") {
		t.Errorf("the report:\n%s", out.stdout)
	}
}

func TestAFilePastALimitIsUnreadableInput(t *testing.T) {
	file := word + fmt.Sprintf("data: %s\n\n", strings.Repeat("[", 300)+strings.Repeat("]", 300))
	out := tokbeatReading(file, "replay", "-").expect(t, exitUsage, "limit of 200 levels")
	if !strings.Contains(out.stdout, "word") {
		t.Errorf("what was measured is lost:\n%s", out.stdout)
	}
	tokbeatReading(file, "pipe").expect(t, exitFailed, "limit of 200 levels")
}
