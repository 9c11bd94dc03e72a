package screen

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe/client"
	"tokbeat/ui/internal/history"
)

var (
	offersKey   = bind("ctrl+r", "recent", "ctrl+r")
	completeKey = bind("→", "complete", "right")
	replayKey   = bind("pgdn", "files and demos", "pgdown")
)

// A formRow is a field of the start page, with its name and what it is for.
type formRow struct {
	field
	label, meaning string
}

// A startPage is where one makes a request, or picks a file or a demo.
type startPage struct {
	staticPage
	app    *App
	form   *requestForm
	recent []history.Entry

	rows  []formRow // the form's fields and then file, in the order in which the tab key visits them
	focus int       // an index into rows or, one past them, the menu
	file  *lineField
	menu  *menu
	// filePrefix is what the paths of all the menu's choices begin with.
	filePrefix string

	targets []clickTarget // as last drawn
	menuTop int           // the row at which the menu was last drawn
}

// Start shows the start page.
func (a *App) Start() {
	if a.form == nil {
		flags := a.config.Asker.Options
		if flags.MaxTokens == 0 && !a.hasAsked { // After a request, the form must show the limit that it had.
			flags.MaxTokens = defaultMaxTokens
		}
		a.form = newRequestForm(flags, a.askedText)
	}
	f := a.form
	p := &startPage{
		app: a, form: f, recent: a.config.Asker.History.Entries(),
		file: newLineField("a recording, HAR, log, CSV or capture", ""),
	}
	p.rows = []formRow{
		{f.prompt, "Prompt", "The message to send."},
		{f.endpoint, "Endpoint", "A host, a /v1 base or a URL, in place of the provider's."},
		{f.provider, "Provider", "A preset for the address, the dialect and the key."},
		{f.model, "Model", "If it is empty, the server is asked which it has."},
		{f.maxTokens, "Max tokens", "The most tokens in the reply, reasoning included."},
		{f.reasoning, "Reasoning", "By default nothing is asked, and the server decides."},
		{f.counts, "Counts", "Exact asks llama.cpp, vLLM or Ollama, and may slow Ollama."},
		{f.system, "System", "The system prompt."},
		{f.headers, "Headers", "Enter adds one; backspace removes the last."},
		{p.file, "File", "A path, which tab completes, or a demo's name."},
	}
	p.listFiles()
	a.push(p)
}

func (p *startPage) isTyping() bool { return p.focus < len(p.rows) }

// focused is nil while the menu has the focus.
func (p *startPage) focused() field {
	if !p.isTyping() {
		return nil
	}
	return p.rows[p.focus].field
}

// focusOn wraps around at both ends.
func (p *startPage) focusOn(index int) {
	p.app.warn(p.form.headers.commit())
	stops := len(p.rows) + min(1, len(p.menu.Items()))
	p.focus = (index + stops) % stops
}

func (p *startPage) focusField(f field) {
	p.focusOn(slices.IndexFunc(p.rows, func(row formRow) bool { return row.field == f }))
}

func (p *startPage) update(msg tea.Msg) tea.Cmd {
	path := p.file.text()
	switch msg := msg.(type) {
	case tea.KeyMsg:
		p.handleKey(msg)
	case tea.MouseMsg:
		p.handleMouse(msg)
	}
	if p.form.refresh(); p.file.text() != path {
		p.listFiles()
	}
	return nil
}

func (p *startPage) handleKey(msg tea.KeyMsg) {
	focused := p.focused()
	completion, canComplete := p.completion()
	// In the other fields a completion is only a guess, and tab must still lead out of them.
	tabCompletes := msg.Type == tea.KeyTab && (focused == p.file || focused == p.form.provider)
	switch {
	case canComplete && (tabCompletes || key.Matches(msg, completeKey)):
		completion.pick()
	case key.Matches(msg, keys.cycle):
		p.focusOn(p.focus + direction(msg, keys.cycle))
	case focused == nil && msg.Type == tea.KeyUp && p.menu.Index() == 0:
		p.focusOn(p.focus - 1)
	case focused == nil:
		p.menu.handle(msg, p.menuTop)
	case key.Matches(msg, replayKey):
		p.focusOn(-1)
	case key.Matches(msg, offersKey):
		p.showOffers()
	case key.Matches(msg, keys.open) && focused == p.file:
		p.app.warn(p.open(p.file.text()))
	case key.Matches(msg, keys.open) && focused == p.form.headers && p.form.headers.text() != "":
		p.app.warn(p.form.headers.commit())
	case key.Matches(msg, keys.open):
		p.app.warn(p.send())
	case !focused.edit(msg):
		p.focusOn(p.focus + direction(msg, keys.move))
	}
}

// handleMouse has the wheel move through the menu if it is over that, and otherwise through the fields.
func (p *startPage) handleMouse(msg tea.MouseMsg) {
	switch by := wheelDirection(msg); {
	case by == 0 && !isClick(msg):
	case msg.Y >= p.menuTop:
		p.focusOn(-1)
		p.menu.handle(msg, p.menuTop)
	case by < 0:
		p.focusOn(max(p.focus-1, 0))
	case by > 0:
		p.focusOn(min(p.focus+1, len(p.rows)-1))
	default:
		if i := slices.IndexFunc(p.targets, func(t clickTarget) bool { return t.Contains(msg.X, msg.Y) }); i >= 0 {
			p.targets[i].click(msg.X)
		}
	}
}

// completion is what the focused field's text could become, if the cursor is at its end.
func (p *startPage) completion() (_ choice, found bool) {
	line, isLine := p.focused().(*lineField)
	switch {
	case !isLine || !line.cursorIsAtEnd():
		return choice{}, false
	case line == p.file:
		whole := choice{name: p.filePrefix, pick: func() { line.setText(p.filePrefix) }}
		return firstCompletion(line.text(), []choice{whole})
	}
	return firstCompletion(line.text(), p.form.offersFor(line, p.recent))
}

func (p *startPage) showOffers() {
	offers := p.form.offersFor(p.focused(), p.recent)
	if len(offers) == 0 {
		p.app.notice = "There is nothing to offer here. Prompts, endpoints and models are offered once they are used."
		return
	}
	for i, offer := range offers {
		offers[i].pick = func() {
			offer.pick()
			p.form.refresh()
		}
	}
	p.app.pushMenu(p.rows[p.focus].label+" · "+p.offersName(p.focused()), "use", offers)
}

// send checks the request as the flags' is checked, and sends it.
func (p *startPage) send() error {
	f := p.form
	if err := f.headers.commit(); err != nil {
		p.focusField(f.headers)
		return err
	}
	options, _, err := f.options()
	if err == nil {
		_, err = client.New(options)
	}
	switch {
	case f.prompt.text() == "":
		p.focusField(f.prompt)
		return errors.New("type a prompt first, or press pgdn for the files and demos")
	case errors.Is(err, client.ErrNoEndpoint):
		p.focusField(f.endpoint)
		p.app.notice = "Where should it go? Type the server's address, and press enter."
		return nil
	case errors.Is(err, errMaxTokens):
		p.focusField(f.maxTokens)
	case err == nil:
		f.markSent()
		text := f.prompt.text()
		p.app.ask(sentPrompt{text: text, options: options, call: client.Call{Prompt: text}, isTyped: true})
	}
	return err
}

// listFiles fills the menu with what the file field's text could lead to. Picking a folder goes into it.
func (p *startPage) listFiles() {
	choices := fileChoices(p.file.text())
	folder, _ := filepath.Split(p.file.text())
	p.filePrefix = commonStart(choices)
	for i, c := range choices {
		choices[i].name = strings.TrimPrefix(c.name, folder) // The field above shows the folder.
		choices[i].pick = func() {
			if strings.HasSuffix(c.name, folderMark) {
				p.file.setText(c.name)
				p.focusField(p.file)
			} else {
				p.app.warn(p.open(c.name))
			}
		}
	}
	p.menu = newMenu(choices)
}

func (p *startPage) open(name string) error {
	switch name {
	case "":
		return errors.New("type a file's path first, or press ↓ to pick one")
	case "-": // Standard input is the keyboard here, and reading it would never end.
		name = "." + folderMark + name
	}
	inputs, shown, err := p.app.config.Open(expandHome(name))
	if err == nil {
		p.app.Inspect(inputs, shown)
	}
	return err
}
