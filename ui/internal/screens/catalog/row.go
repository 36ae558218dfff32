package catalog

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/ui/internal/look"
)

const lineCells, dot = 140, "  ·  "

type counted struct{ Count int }

// row shows one entry. The list reuses it for others as it scrolls.
type row struct {
	widget.BaseWidget
	title, mark, description, facts *widget.Label
}

func newRow() *row {
	r := &row{title: look.Bold(look.Line("")), mark: widget.NewLabel(""), description: look.Line(""), facts: look.Muted(look.Line(""))}
	r.mark.Importance = widget.WarningImportance
	r.mark.SizeName, r.facts.SizeName = theme.SizeNameCaptionText, theme.SizeNameCaptionText
	r.ExtendBaseWidget(r)
	return r
}

func (r *row) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(look.Lines(look.Row(r.title, r.mark), r.description, r.facts))
}

func (r *row) show(entry control.CatalogEntry) {
	var kinds []string
	for _, way := range entry.Ways {
		if name := look.WayName(way.Kind); way.Unsupported == "" && !slices.Contains(kinds, name) {
			kinds = append(kinds, name)
		}
	}
	switch {
	case entry.Deprecated:
		r.mark.Text = lang.L("Deprecated")
	case len(kinds) == 0:
		r.mark.Text = lang.L("Perch cannot install this")
	default:
		r.mark.Text = ""
	}
	// Anyone can choose a title. The name says who published it.
	facts := slices.DeleteFunc([]string{strings.Join(kinds, ", "), look.Flow(entry.Version, 24), look.Flow(entry.Name, lineCells)}, func(fact string) bool { return fact == "" })
	r.title.Text, r.description.Text = look.Flow(cmp.Or(entry.Title, entry.Name), lineCells), look.Flow(entry.Description, lineCells)
	r.facts.Text = strings.Join(facts, dot)
	r.Refresh()
}

// summary says how many entries there are, where from, and how old.
func summary(results control.CatalogResults) string {
	parts := []string{lang.N("{{.Count}} servers", results.Matches, counted{results.Matches})}
	if shown := len(results.Entries); shown < results.Matches {
		parts[0] = lang.L("The first {{.Shown}} of {{.All}} servers", struct{ Shown, All int }{shown, results.Matches})
	}
	if source, err := url.Parse(results.Source); err == nil {
		parts = append(parts, source.Host)
	}
	parts = append(parts, age(time.Since(results.FetchedAt)))
	if results.Partial {
		parts = append(parts, lang.L("The catalog has more than Perch reads"))
	}
	return strings.Join(parts, dot)
}

func age(since time.Duration) string {
	switch minutes := int(since.Minutes()); {
	case minutes < 1:
		return lang.L("Read just now")
	case minutes < 60:
		return lang.N("Read {{.Count}} minutes ago", minutes, counted{minutes})
	case minutes < 24*60:
		return lang.N("Read {{.Count}} hours ago", minutes/60, counted{minutes / 60})
	default:
		return lang.N("Read {{.Count}} days ago", minutes/(24*60), counted{minutes / (24 * 60)})
	}
}
