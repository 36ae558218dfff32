package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func entry(name string) []byte { return fmt.Appendf(nil, "[servers.%s]\ncommand = 'x'\n", name) }

// watchNames loads the file at each report, as the daemon does, and gives its
// servers' names, or the error.
func watchNames(t *testing.T, path string) (next func() string) {
	reports := make(chan string, 100)
	must(t, Watch(t.Context(), path, func() {
		r, err := Load(path)
		if err != nil {
			reports <- err.Error()
			return
		}
		var names []string
		for _, s := range r.Servers {
			names = append(names, s.Name)
		}
		reports <- strings.Join(names, " ")
	}))
	return func() string {
		select {
		case report := <-reports:
			return report
		case <-time.After(20 * time.Second):
			t.Fatal("no change was reported")
			return ""
		}
	}
}

func TestEveryWayOfSavingIsNoticed(t *testing.T) {
	write := func(t *testing.T, path string, data []byte) {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, data, 0o600))
	}
	awaitMissing := func(next func() string) {
		for !strings.Contains(next(), "does not exist") {
			continue
		}
	}
	for name, save := range map[string]func(t *testing.T, path string, data []byte, next func() string){
		"in place": func(t *testing.T, path string, data []byte, _ func() string) { write(t, path, data) },
		"by rename": func(t *testing.T, path string, data []byte, _ func() string) {
			write(t, path+"~", data)
			must(t, os.Rename(path+"~", path))
		},
		"by pointing a link elsewhere, then writing there": func(t *testing.T, path string, data []byte, next func() string) {
			target := fileWith(t, string(entry("linked")))
			must(t, os.Symlink(target, path+"~"))
			must(t, os.Rename(path+"~", path))
			for next() != "linked" {
				continue
			}
			write(t, target, data)
		},
		"after deleting it": func(t *testing.T, path string, data []byte, next func() string) {
			must(t, os.Remove(path))
			awaitMissing(next)
			write(t, path, data)
		},
		"after deleting its folders": func(t *testing.T, path string, data []byte, next func() string) {
			must(t, os.RemoveAll(filepath.Dir(filepath.Dir(path))))
			awaitMissing(next)
			write(t, path, data)
		},
		"by swapping its folder": func(t *testing.T, path string, data []byte, _ func() string) {
			must(t, os.Rename(filepath.Dir(path), filepath.Join(t.TempDir(), "old")))
			write(t, path, data)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "config", "perch", "registry.toml")
			write(t, path, entry("first"))
			next := watchNames(t, path)
			for _, name := range []string{"second", "third"} {
				save(t, path, entry(name), next)
				for next() != name {
					continue
				}
			}
		})
	}
}

func TestASlowWritersValidPrefixIsNotReported(t *testing.T) {
	path := fileWith(t, string(entry("a"))+string(entry("b")))
	next := watchNames(t, path)
	f, err := os.Create(path)
	must(t, err)
	for _, name := range []string{"new", "a", "b"} {
		time.Sleep(4 * settleTime) // the writer's slowness
		_, err = f.Write(entry(name))
		must(t, err)
	}
	must(t, f.Close())
	if got := next(); got != "new a b" {
		t.Errorf("got %q", got)
	}
}
