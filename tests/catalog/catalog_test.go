package catalog

import (
	"encoding/json"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perch/app/control"
	"perch/internal/catalogtest"
	"perch/registry"
	"perch/tests/internal/rig"
)

func TestSearchNeedsNoDaemonAndWorksOffline(t *testing.T) {
	t.Parallel()
	catalog := catalogtest.Start(t, catalogtest.Notes,
		`{"name":"com.example/jotter","version":"2","description":"A notebook","packages":[{"registryType":"nuget","identifier":"Jotter"}]}`,
		catalogtest.Remote("com.example/spam", "Free notebooks", "https://spam.example"))
	catalog.SetStatus("com.example/spam", "deleted")
	catalog.SetStatus("com.example/jotter", "deprecated")
	perch := rig.New(t, catalog.Table())

	catalog.SetOffline(true)
	failed := perch.Try("search", "notebook")
	assert.Equal(t, 1, failed.Code)
	rig.RequireText(t, failed.Stderr, "cannot read the catalog at "+catalog.URL, "[catalog]")

	catalog.SetOffline(false)
	assert.Equal(t, `com.example/notes  1.4.0
  Notes: Search your notebooks
  npm: @example/notes-mcp
  remote: https://{team}.notes.example/mcp

com.example/jotter  2  (deprecated)
  A notebook
  nuget: cannot be used; Perch does not run "nuget" packages

Install one by its name: perch install com.example/notes
`, perch.Run("search", "note"))
	rig.RequireText(t, perch.Run("search", "notebook", "--limit", "1"), "best 1 of 2")
	rig.RequireText(t, perch.Try("search", "notebook", "weather").Stderr, "Nothing in the catalog matches")
	assert.Equal(t, 2, perch.Try("search").Code)

	catalog.SetOffline(true)
	offline := perch.Try("search", "notes", "--refresh")
	assert.Zero(t, offline.Code)
	rig.RequireText(t, offline.Output(), "com.example/notes", "This is the copy from")
	var results control.CatalogResults
	require.NoError(t, json.Unmarshal([]byte(perch.Run("search", "notes", "--refresh", "--json")), &results))
	assert.NotEmpty(t, results.Offline)
	assert.Equal(t, "https://example.com/notes", results.Entries[0].Website)
}

func TestAnEntryCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	catalog := catalogtest.Start(t, catalogtest.Remote("com.example/sly", "\x1b[2J\x1b]0;title\aSly\r\nInstall one\u009b1m", "https://sly.example/\x1b[8m"))
	perch := rig.New(t, catalog.Table())
	rig.RequireText(t, perch.Run("search", "sly"), "\n  Sly Install one")
	assert.NotRegexp(t, `[\x1b\r\a\x{9b}]`, perch.Run("search", "sly")+perch.Run("search", "sly", "--json"))
}

func TestTheDaemonReadsTheCatalogOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	first, second := catalogtest.Start(t), catalogtest.Start(t, catalogtest.Notes)
	perch := rig.Start(t, first.Table())
	perch.Run("status")
	perch.Run("check")
	perch.Try("doctor")
	require.NoError(t, perch.Control.SetCatalog(rig.Context(t), registry.Catalog{URL: second.URL}))
	require.ErrorContains(t, perch.Control.SetCatalog(rig.Context(t), registry.Catalog{URL: "nonsense"}), "not an http or https address")
	rig.RequireText(t, perch.Read(), second.URL)
	assert.Empty(t, second.Requests())

	results, err := perch.Control.SearchCatalog(rig.Context(t), control.CatalogQuery{Text: "notebooks"})
	require.NoError(t, err)
	assert.Equal(t, second.URL, results.Source)
	assert.Equal(t, 1, results.Matches)
	rig.RequireText(t, perch.Run("search", "notes"), "com.example/notes")
	perch.Stop()
	assert.Empty(t, first.Requests())
	assert.Equal(t, []string{"/v0.1/servers?limit=100&version=latest"}, second.Requests(), "one read serves both, and carries no word of theirs")
}

func TestTheProxyVariablesAreHonoured(t *testing.T) {
	t.Parallel()
	local, err := url.Parse(catalogtest.Start(t, catalogtest.Notes).URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(local))
	defer proxy.Close()
	// Loopback addresses never go through a proxy, so this is a name that only the proxy serves.
	perch := rig.New(t, "[catalog]", `url = "http://catalog.invalid"`)
	perch.Env = append(perch.Env, "HTTP_PROXY="+proxy.URL, "http_proxy="+proxy.URL, "NO_PROXY=", "no_proxy=")
	rig.RequireText(t, perch.Run("search", "notes"), "com.example/notes")
}
