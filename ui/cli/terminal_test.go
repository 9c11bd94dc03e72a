//go:build unix

package cli

import (
	"io"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
)

// onTerminal runs a shell line on a terminal that never answers a query, and returns its keyboard.
func onTerminal(t *testing.T, line string) (p *process, keyboard *os.File) {
	t.Helper()
	keyboard, screen, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	_ = pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 80})
	before, _ := term.GetState(screen.Fd())
	p = newProcess(t, t.TempDir(), "sh", "-c", line)
	p.command.Env = append(os.Environ(), "TERM=xterm-256color", "CI=", "NO_COLOR=")
	p.command.Stdin, p.command.Stdout, p.command.Stderr = screen, screen, screen
	p.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.Copy(p, keyboard) }()
	t.Cleanup(func() {
		if after, err := term.GetState(screen.Fd()); err == nil && !reflect.DeepEqual(before, after) {
			t.Error("the terminal's modes are not restored")
		}
		if strings.Contains(p.printed(), "\x1b]11;?") {
			t.Error("the terminal was asked for its background, which hangs on one that never answers")
		}
		_, _ = screen.Close(), keyboard.Close()
	})
	return p, keyboard
}

const leavesScreen = "\x1b[?1049l"

func TestKeysWorkWhileStdinIsAPipe(t *testing.T) {
	p, keyboard := onTerminal(t, `printf '`+word+`data: [DONE]\n\n' | tokbeat pipe`)
	p.awaits(`" word"`).awaits("\x1b[38;5;")
	_, _ = keyboard.WriteString("4")
	p.awaits("Reads")
	_ = pty.Setsize(keyboard, &pty.Winsize{Rows: 40, Cols: 130})
	_, _ = keyboard.WriteString("1")
	p.awaits("in chunks") // on a card that only a wide screen has
	_, _ = keyboard.WriteString("q")
	p.exits(0).awaits(leavesScreen)
}

func TestAFilePastALimitGivesItsStatusOnTheScreenToo(t *testing.T) {
	nested := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	p, keyboard := onTerminal(t, `printf '`+word+`data: {"a":`+nested+`}\n\n' >deep; tokbeat replay deep`)
	p.awaits(`" word"`)
	_, _ = keyboard.WriteString("q")
	p.exits(exitUsage).awaits("tokbeat: deep: ")
}

func TestTheScreenEndsCleanlyMidStream(t *testing.T) {
	for _, end := range []func(*process, *os.File){
		func(_ *process, keyboard *os.File) { _, _ = keyboard.WriteString("\x03") },
		func(p *process, _ *os.File) {
			p.signal(syscall.SIGSTOP).signal(syscall.SIGCONT).signal(syscall.SIGTERM)
		},
	} {
		p, keyboard := onTerminal(t, "exec tokbeat ask hang --record r.jsonl --url "+fakeServer(t).URL)
		end(p.awaits(`" word"`), keyboard)
		p.exits(exitInterrupted).awaits(leavesScreen)
		eventually(t, fileText(p.command.Dir+"/r.jsonl"), `"end":"cancelled"`)
	}
}

func TestLimitsApplyToACollectionAfterTheScreenCloses(t *testing.T) {
	p, keyboard := onTerminal(t, "tokbeat replay agent --fail-on prefix-changed")
	p.awaits("agent")
	_, _ = keyboard.WriteString("q")
	p.exits(exitLimitMissed).awaits("call 4: prefix-changed was found")
}

func TestWhatIsUnsavedOutlastsASignal(t *testing.T) {
	url := fakeServer(t).URL
	const app = `sh -c 'tokbeat ask cut --url $OPENAI_BASE_URL >/dev/null 2>&1'`
	for command, shownAtEnd := range map[string]string{
		"ask cut --url " + url:                                       "✗",
		"tap --url " + url + " -- " + app:                            "✗",
		"load --requests 1 --same-prompts --prompt cut --url " + url: "✗",
		"compare --prompt Hi " + url + " " + url:                     "Timelines",
	} {
		p, keyboard := onTerminal(t, "exec tokbeat "+command)
		p.awaits(shownAtEnd)
		_, _ = keyboard.WriteString("q")
		p.awaits("Not saved").signal(syscall.SIGTERM).awaits("in ./tokbeat-unsaved-")
		_ = p.command.Wait()
		eventually(t, fileText(p.command.Dir+"/tokbeat-unsaved-*/*.jsonl"), `"data"`)
	}
}
