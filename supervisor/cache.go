package supervisor

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/natefinch/atomic"

	"perch/registry"
	"perch/transport"
)

// A cache file is a server's offer. It is handled as an Object, since encoding/json
// would respell the definitions and make them look changed. Its "lists" has the result of
// each list method, with all pages in one; "launch" is the fingerprint that "probe_harms" is about.
const cacheVersion = "1"

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// fingerprint identifies what an entry runs, whatever its name.
func fingerprint(entry registry.Server) string {
	text := strconv.Quote(entry.Command) + strconv.Quote(entry.Cwd) + strconv.Quote(entry.URL)
	for _, arg := range entry.Args {
		text += strconv.Quote(arg)
	}
	return digest(text)
}

func (s *Server) cachePath() string {
	return filepath.Join(s.supervisor.options.CacheDir, digest(s.name)+".json")
}

// loadCache discards a file that it cannot use: the server will say it all again.
func (s *Server) loadCache() {
	data, err := os.ReadFile(s.cachePath())
	file := transport.ParseObject(data)
	if err != nil || string(file.Get("version")) != cacheVersion || file.Object("capabilities") == nil {
		return
	}
	settings, lists := s.Settings(), file.Object("lists")
	offer := &Offer{Protocol: file.Text("protocol"), Info: file.Get("info"), Capabilities: file.Get("capabilities"), Instructions: file.Text("instructions")}
	for _, list := range Lists() {
		result := lists.Object(list.Method())
		items := transport.ParseArray(result.Get(list.Field()))
		if items == nil {
			return
		}
		offer.lists[list] = newListing(list, items, result.Without(list.Field()), settings.Type == transport.StreamableHTTP)
	}
	s.shared.offer.Store(offer)
	s.probeHarms.Store(file.Flag("probe_harms") && file.Text("launch") == fingerprint(settings))
	s.saved = digest(string(data))
}

func (in *instance) saveCache() {
	s := in.server
	if in != s.shared {
		return
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	offer := in.offer.Load()
	if offer == nil {
		return
	}
	var results transport.Object
	for _, list := range Lists() {
		items := make([]json.RawMessage, len(offer.Items(list)))
		for i, item := range offer.Items(list) {
			items[i] = item.JSON
		}
		results = results.With(list.Method(), offer.ListFields(list).With(list.Field(), transport.JoinArray(items)).JSON())
	}
	data := transport.Object{}.With("version", json.RawMessage(cacheVersion)).
		WithText("launch", fingerprint(s.Settings())).With("probe_harms", strconv.AppendBool(nil, s.probeHarms.Load())).
		WithText("protocol", offer.Protocol).With("info", offer.Info).With("capabilities", offer.Capabilities).
		WithText("instructions", offer.Instructions).With("lists", results.JSON()).JSON()
	if text := string(data); s.supervisor.options.Redact(text) != text {
		// With the secret masked, the next run would offer definitions that the server never gave.
		_ = os.Remove(s.cachePath())
		s.saved = ""
		return
	}
	sum := digest(string(data))
	if sum == s.saved {
		return
	}
	err := os.MkdirAll(s.supervisor.options.CacheDir, 0o700)
	if err == nil {
		err = atomic.WriteFile(s.cachePath(), bytes.NewReader(data))
	}
	if err != nil {
		s.note("could not cache its lists: %v", err)
		return
	}
	s.saved = sum
}
