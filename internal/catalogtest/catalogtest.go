// Package catalogtest is a local MCP Registry API for Perch's own tests.
//
//	catalog := catalogtest.Start(t, catalogtest.Notes)
//	perch := rig.Start(t, catalog.Table())
package catalogtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Notes is an entry with an npm package and a remote, neither of which exists.
const Notes = `{"name": "com.example/notes", "title": "Notes", "description": "Search your notebooks", "version": "1.4.0",
	"websiteUrl": "https://example.com/notes",
	"packages": [{"registryType": "npm", "identifier": "@example/notes-mcp", "version": "1.4.0", "transport": {"type": "stdio"},
		"packageArguments": [{"type": "named", "name": "--dir", "description": "Where the notes are", "format": "filepath", "isRequired": true}],
		"environmentVariables": [{"name": "NOTES_KEY", "description": "Your API key", "isSecret": true, "isRequired": true}]}],
	"remotes": [{"type": "streamable-http", "url": "https://{team}.notes.example/mcp", "variables": {"team": {"isRequired": true}},
		"headers": [{"name": "Authorization", "value": "Bearer {key}", "variables": {"key": {"isSecret": true, "isRequired": true}}}]}]}`

// Remote is an entry that is only a streamable HTTP URL.
func Remote(name, description, url string) string {
	data, _ := json.Marshal(map[string]any{
		"name": name, "description": description, "version": "1.0.0",
		"remotes": []map[string]string{{"type": "streamable-http", "url": url}},
	})
	return string(data)
}

// Server has one row for each version that was published.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	rows     []*row
	requests []string
	offline  bool
}

type row struct {
	Server json.RawMessage `json:"server"`
	Meta   struct {
		official `json:"io.modelcontextprotocol.registry/official"`
	} `json:"_meta"`
	name, version string
}

type official struct {
	Status      string    `json:"status"`
	IsLatest    bool      `json:"isLatest"`
	PublishedAt time.Time `json:"publishedAt"`
	UpdatedAt   time.Time `json:"updatedAt"`
}

func (r *row) cursor() string { return r.name + ":" + r.version }

// Start serves these server.json documents, as published a day ago, until the test ends.
func Start(t testing.TB, entries ...string) *Server {
	s := &Server{t: t}
	s.publish(time.Now().AddDate(0, 0, -1), entries)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v0.1/servers", s.list)
	routes.HandleFunc("GET /v0.1/servers/{name}/versions", s.versions)
	routes.HandleFunc("GET /v0.1/servers/{name}/versions/{version}", s.versions)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, req.URL.RequestURI())
		if s.offline {
			panic(http.ErrAbortHandler)
		}
		routes.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Table is the part of a registry that points Perch here.
func (s *Server) Table() string { return fmt.Sprintf("[catalog]\nurl = %q", s.URL) }

// Publish adds server.json documents, each as the latest version of its name.
func (s *Server) Publish(entries ...string) { s.publish(time.Now(), entries) }

func (s *Server) publish(at time.Time, entries []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := map[string]*row{}
	for _, entry := range entries {
		var id struct{ Name, Version string }
		if err := json.Unmarshal([]byte(entry), &id); err != nil {
			s.t.Fatalf("publishing %s: %v", entry, err)
		}
		r := &row{Server: json.RawMessage(entry), name: id.Name, version: id.Version}
		r.Meta.official = official{"active", true, at, at}
		s.rows, latest[r.name] = append(s.rows, r), r
	}
	for _, r := range s.rows {
		r.Meta.IsLatest = r.Meta.IsLatest && cmp.Or(latest[r.name], r) == r
	}
	slices.SortStableFunc(s.rows, func(a, b *row) int { return strings.Compare(a.cursor(), b.cursor()) })
}

// SetStatus makes every version of a name "active", "deprecated" or "deleted".
func (s *Server) SetStatus(name, status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.rows {
		if r.name == name {
			r.Meta.Status, r.Meta.UpdatedAt = status, time.Now()
		}
	}
}

// SetOffline makes the server drop each connection without an answer, or work again.
func (s *Server) SetOffline(offline bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offline = offline
}

// Requests are the path and query of every request so far.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) list(w http.ResponseWriter, req *http.Request) {
	query := req.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "30"))
	since, sinceErr := time.Parse(time.RFC3339, cmp.Or(query.Get("updated_since"), "2000-01-01T00:00:00Z"))
	if err != nil || sinceErr != nil || limit < 1 || limit > 100 {
		send(w, http.StatusBadRequest, map[string]string{"error": "Invalid limit or updated_since"})
		return
	}
	withDeleted := query.Has("updated_since") || query.Get("include_deleted") == "true"
	cursor, search, version := query.Get("cursor"), strings.ToLower(query.Get("search")), query.Get("version")
	rows, next := []*row{}, ""
	for _, r := range s.rows {
		if r.cursor() <= cursor || !r.is(version) || !r.Meta.UpdatedAt.After(since) ||
			r.Meta.Status == "deleted" && !withDeleted || !strings.Contains(strings.ToLower(r.name), search) {
			continue
		}
		if len(rows) == limit {
			next = rows[limit-1].cursor()
			break
		}
		rows = append(rows, r)
	}
	sendList(w, rows, next)
}

func (r *row) is(version string) bool {
	return version == "" || version == r.version || version == "latest" && r.Meta.IsLatest
}

func (s *Server) versions(w http.ResponseWriter, req *http.Request) {
	version := req.PathValue("version")
	rows := slices.DeleteFunc(slices.Clone(s.rows), func(r *row) bool { return r.name != req.PathValue("name") || !r.is(version) })
	switch {
	case len(rows) == 0:
		send(w, http.StatusNotFound, map[string]string{"error": "Server not found"})
	case version == "":
		sendList(w, rows, "")
	default:
		send(w, http.StatusOK, rows[0])
	}
}

func sendList(w http.ResponseWriter, rows []*row, next string) {
	metadata := map[string]any{"count": len(rows)}
	if next != "" {
		metadata["nextCursor"] = next
	}
	send(w, http.StatusOK, map[string]any{"servers": rows, "metadata": metadata})
}

func send(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client may have left
}
