package daemon

import (
	"bytes"
	"encoding/json"
	"os"
	"sync"
	"time"

	"github.com/natefinch/atomic"
)

const seenFormat = 1

// sightings remembers when each assistant last sent something, also across restarts.
type sightings struct {
	path string

	mu sync.Mutex
}

type seenFile struct {
	Version int                  `json:"version"`
	Seen    map[string]time.Time `json:"seen"`
}

// read starts afresh from a file that it cannot use: every assistant will be seen again.
func (s *sightings) read() seenFile {
	var file seenFile
	data, err := os.ReadFile(s.path)
	if err != nil || json.Unmarshal(data, &file) != nil || file.Version != seenFormat || file.Seen == nil {
		return seenFile{seenFormat, map[string]time.Time{}}
	}
	return file
}

func (s *sightings) note(assistant string, when time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.read()
	file.Seen[assistant] = when.Round(time.Second)
	data, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return atomic.WriteFile(s.path, bytes.NewReader(data))
}

// saw keeps the disk off the path of the call that it is told of.
func (d *daemon) saw(assistant string, when time.Time) {
	go func() {
		if err := d.sightings.note(assistant, when); err != nil {
			d.log.Warn("cannot note that an assistant was seen", "error", err)
		}
		d.revision.Add(1)
		d.changes.notify()
	}()
}
