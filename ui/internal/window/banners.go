package window

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

// bannerLength is how many characters of a cause a banner shows, so that it leaves room for the screen.
const bannerLength = 200

// banners say, above every screen, what is wrong with Perch as a whole.
type banners struct {
	window *Window
	box    *fyne.Container
	shown  []banner
}

type banner struct {
	tone                  look.Tone
	title, detail, action string
	do                    func()
}

func (b *banners) show(view session.View) {
	due := b.due(view)
	if slices.EqualFunc(due, b.shown, func(x, y banner) bool { return x.title == y.title && x.detail == y.detail }) {
		return
	}
	b.shown = due
	b.box.RemoveAll()
	for _, one := range due {
		b.box.Add(container.New(layout.NewCustomPaddedLayout(10, 0, 16, 16), b.draw(one)))
	}
	// The first pass gives the text its width, and the second the height that it wraps to.
	b.window.window.Content().Refresh()
	b.window.window.Content().Refresh()
}

func (b *banners) due(view session.View) (due []banner) {
	w, status := b.window, view.Status
	if view.Link == session.Down {
		detail := lang.L("AI apps cannot reach your servers until it is started.")
		if view.StartFailure != nil {
			detail = view.StartFailure.Error()
		}
		due = append(due, banner{look.Warning, lang.L("Perch is not running"), detail, lang.L("Start"), w.session.StartDaemon})
	}
	if status.RegistryError != "" {
		title, detail := lang.L("The servers file has a mistake"), status.RegistryError
		if line, cause, located := locate(detail, status.Registry); located {
			title, detail = lang.L("The servers file has a mistake on line {{.Line}}", map[string]string{"Line": line}), cause
		}
		due = append(due, banner{look.Bad, title, detail, lang.L("Open file"), func() { w.OpenFile(status.Registry) }})
	}
	if status.EndpointError != "" {
		due = append(due, banner{look.Bad, lang.L("AI apps cannot connect to Perch"), status.EndpointError, lang.L("Change port"), func() {
			w.Go(screen.Place{Page: screen.Settings})
		}})
	}
	if w.session.Outdated() {
		detail := lang.L("Version {{.Version}} is still running. A restart starts your servers again; AI apps stay connected.", map[string]string{"Version": status.Version})
		due = append(due, banner{look.Warning, lang.L("Perch has been updated"), detail, lang.L("Restart Perch"), func() { screen.RestartDaemon(w.session, w) }})
	}
	return due
}

// locate takes apart "PATH:LINE: cause".
func locate(message, path string) (line, cause string, located bool) {
	line, cause, located = strings.Cut(strings.TrimPrefix(message, path+":"), ": ")
	return line, cause, located && line != "" && strings.Trim(line, "0123456789") == ""
}

func (b *banners) draw(one banner) fyne.CanvasObject {
	actions := []fyne.CanvasObject{&widget.Button{Text: one.action, Importance: widget.HighImportance, OnTapped: one.do}}
	brief, _, _ := strings.Cut(one.detail, "\n")
	if letters := []rune(brief); len(letters) > bannerLength {
		brief = string(letters[:bannerLength])
	}
	if brief != one.detail {
		brief += "…"
		actions = slices.Insert(actions, 0, fyne.CanvasObject(widget.NewButton(lang.L("Details"), func() { b.window.explain(one.title, one.detail) })))
	}
	return look.Notice(one.tone, one.title, brief, actions...)
}
