package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"perch/app/control"
	"perch/app/internal/catalog"
	"perch/internal/commandline"
	"perch/registry"
)

func (p *program) search() *cobra.Command {
	var query control.CatalogQuery
	cmd := &cobra.Command{
		Use:   "search TEXT",
		Short: "Find published servers in the catalog",
		Long: `Find published servers by their names, titles and descriptions. It needs no daemon.

The catalog is read only when you search, and kept for an hour. Your words are not sent to it.
Its address is url in the registry's [catalog].`,
		Example:           "  perch search postgres\n  perch search web browser --limit 5",
		Args:              func(cmd *cobra.Command, args []string) error { return takes("TEXT")(cmd, args[:min(len(args), 1)]) },
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if query.Limit < 1 {
				return wrongCallf("--limit must be 1 or more")
			}
			file, err := registry.LoadOrDefault(p.home.Registry())
			if err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			query.Text = strings.Join(args, " ")
			slow := time.AfterFunc(2*time.Second, func() { p.err.linef("Reading the catalog. The first time can take a few minutes.") })
			results, err := catalog.New(file.Catalog.URL, p.home.Catalog()).Search(ctx, query)
			slow.Stop()
			switch {
			case ctx.Err() != nil:
				return errReported
			case err != nil:
				return err
			case p.json:
				return p.out.json(results)
			}
			p.printCatalog(results)
			return nil
		},
	}
	cmd.Flags().BoolVar(&query.Refresh, "refresh", false, "read the whole catalog anew")
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", 10, "how many matches to show, up to 1000")
	return p.reports(cmd)
}

func (p *program) printCatalog(results control.CatalogResults) {
	if results.Offline != "" {
		p.err.linef("warning: cannot read %s: %s. This is the copy from %s.", results.Source, results.Offline, humanize.Time(results.FetchedAt))
	}
	if results.Partial {
		p.err.linef("warning: the catalog has more pages than Perch follows, so some entries are missing.")
	}
	if results.Matches == 0 {
		p.err.linef("Nothing in the catalog matches. Try fewer or other words.")
		return
	}
	for _, entry := range results.Entries {
		p.printCatalogEntry(entry)
	}
	if len(results.Entries) < results.Matches {
		p.out.linef("These are the best %d of %d matches; --limit shows more.", len(results.Entries), results.Matches)
	}
	usable := func(e control.CatalogEntry) bool { return len(e.Ways) > 0 && e.Ways[0].Unsupported == "" }
	if i := slices.IndexFunc(results.Entries, usable); i >= 0 {
		p.out.linef("Install one by its name: %s", commandline.Join("perch", "install", results.Entries[i].Name))
	}
}

func (p *program) printCatalogEntry(entry control.CatalogEntry) {
	// One line for each text, so that none can pass for another entry.
	oneLine := func(text string) string {
		return ansi.Truncate(strings.Join(strings.Fields(plain(text)), " "), 200, "…")
	}
	heading := entry.Name + "  " + oneLine(entry.Version)
	if entry.Deprecated {
		heading += "  (deprecated)"
	}
	p.out.linef("%s", heading)
	if about := oneLine(entry.Description); entry.Title != "" {
		p.out.linef("  %s: %s", oneLine(entry.Title), about)
	} else {
		p.out.indented(about)
	}
	for _, way := range entry.Ways {
		if way.Unsupported == "" {
			p.out.linef("  %s: %s", oneLine(way.ID), oneLine(way.Target))
		} else {
			p.out.linef("  %s: cannot be used; %s", oneLine(way.ID), way.Unsupported)
		}
	}
	if len(entry.Ways) == 0 {
		p.out.linef("  It lists no package and no URL. %s", oneLine(entry.Website))
	}
	p.out.linef("")
}
