package form

import (
	"strings"

	"fyne.io/fyne/v2"

	"perch/internal/commandline"
	"perch/registry"
)

// targetInput is the first field, which takes a command or a URL.
type targetInput struct {
	form  *form
	entry *entry
	// settled is the text whose meaning is in value. Any other text has yet to be split.
	settled string
	value   launch
	// anew says that settled was typed over, so the line's arguments replace the rows rather than follow them.
	anew bool
}

func (f *form) newTarget() *targetInput {
	t := &targetInput{form: f, entry: f.newEntry("npx -y @modelcontextprotocol/server-memory")}
	t.entry.onChange = func(text string) {
		t.anew = t.anew || !strings.HasPrefix(text, t.settled)
		f.showRelevant()
	}
	t.entry.onLeave = t.settleAndReport
	t.entry.onPaste = func(paste *fyne.ShortcutPaste) {
		line := paste.Clipboard.Content()
		// In the middle of a line that is being typed, JSON is an argument.
		if text := t.entry.Text; !f.exists && isConfig(line) && (text == "" || text == t.settled || text == t.entry.SelectedText()) {
			f.pasteConfig(line)
			return
		}
		t.entry.Entry.TypedShortcut(&fyne.ShortcutPaste{Clipboard: pasted(commandline.JoinContinued(line))})
		if strings.ReplaceAll(oneLine(line), "\n", " ") == oneLine(t.entry.Text) { // a whole line, not a piece of one
			t.anew = true
			t.settleAndReport()
		}
	}
	return t
}

func (t *targetInput) parse() (launch, error) {
	text := t.entry.Text
	switch {
	case text == t.settled && text != "":
		return t.value, nil
	case t.value.url != "" && strings.HasPrefix(text, "${"): // only what it was before tells a reference to be a URL
		return launch{url: strings.TrimSpace(text)}, nil
	}
	return parseLaunch(text)
}

func (t *targetInput) isURL() bool {
	parsed, _ := t.parse() // a line that is half typed counts as a command
	return parsed.url != ""
}

// settle moves the line's arguments and variables to their rows, and leaves the program.
func (t *targetInput) settle() error {
	parsed, err := t.parse()
	if err != nil || t.entry.Text == t.settled {
		return err
	}
	f := t.form
	if len(parsed.args) > 0 {
		if !t.anew && t.settled != "" {
			parsed.args = append(f.args.typed(), parsed.args...)
		}
		f.args.set(parsed.args)
	}
	for _, assignment := range parsed.env {
		name, value, _ := strings.Cut(assignment, "=")
		f.env.put(name, value)
	}
	t.show(launch{url: parsed.url, program: parsed.program})
	f.offerName()
	return nil
}

func (t *targetInput) settleAndReport() {
	message := ""
	if err := t.settle(); err != nil && t.entry.Text != "" {
		message = err.Error()
	}
	t.form.field("command").frame.SetError(message)
	t.form.relayout()
}

func (t *targetInput) show(value launch) {
	t.value, t.settled = value, value.url
	if value.url == "" {
		t.settled = quoteProgram(value.program)
	}
	t.entry.set(t.settled)
	t.anew = false
}

func (t *targetInput) view() fyne.CanvasObject { return t.entry }
func (t *targetInput) focus() fyne.Focusable   { return t.entry }
func (t *targetInput) typed() []string         { return []string{t.entry.Text} }
func (t *targetInput) load(s registry.Server)  { t.show(launch{url: s.URL, program: s.Command}) }

func (t *targetInput) store(s *registry.Server) error {
	parsed, err := t.parse()
	if err != nil {
		return err
	}
	// What belongs to the other kind of server goes when the kind changes.
	if parsed.url != "" && s.URL == "" {
		s.Type, s.Args, s.Env, s.Cwd = registry.StreamableHTTP, nil, nil, ""
	} else if parsed.url == "" && s.Command == "" {
		s.Type, s.Headers, s.OAuth = registry.Stdio, nil, registry.OAuth{}
	}
	s.Command, s.URL = parsed.program, parsed.url
	return nil
}
