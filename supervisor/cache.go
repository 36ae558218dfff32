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

const cacheVersion = 1

// cacheFile is a server's offer on disk. It is written as an Object, since
// encoding/json would respell the definitions and make them look changed.
type cacheFile struct {
	Version      int             `json:"version"`
	Launch       string          `json:"launch"` // the fingerprint that ProbeHarms is about
	ProbeHarms   bool            `json:"probe_harms"`
	Protocol     string          `json:"protocol"`
	Info         json.RawMessage `json:"info"`
	Capabilities json.RawMessage `json:"capabilities"`
	Instructions string          `json:"instructions"`
	// Lists has the result of each list method, with all its pages in one.
	Lists map[string]json.RawMessage `json:"lists"`
}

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
	var file cacheFile
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != cacheVersion || transport.ParseObject(file.Capabilities) == nil {
		return
	}
	settings := s.Settings()
	offer := &Offer{Protocol: file.Protocol, Info: file.Info, Capabilities: file.Capabilities, Instructions: file.Instructions}
	for _, list := range Lists() {
		result := transport.ParseObject(file.Lists[list.Method()])
		items := transport.ParseArray(result.Get(list.Field()))
		if items == nil {
			return
		}
		offer.lists[list] = newListing(list, items, result.Without(list.Field()), settings.Type == transport.StreamableHTTP)
	}
	s.shared.offer.Store(offer)
	s.probeHarms.Store(file.ProbeHarms && file.Launch == fingerprint(settings))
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
	data := transport.Object{}.With("version", strconv.AppendInt(nil, cacheVersion, 10)).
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
