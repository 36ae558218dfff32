package registry

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const editorVariable = "PERCH_TEST_EDIT"

// TestMain lets the test binary double as a process that edits a registry.
func TestMain(m *testing.M) {
	path := os.Getenv(editorVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	fmt.Println("ready")
	for _, name := range os.Args[1:] {
		if _, err := Edit(path, Add(stdioServer(name))); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(name)
	}
}

// startEditor adds count servers from another process, which prints the name
// of each once Edit has returned.
func startEditor(t *testing.T, path string, id, count int) (*exec.Cmd, *bufio.Scanner) {
	editor := exec.Command(os.Args[0])
	for i := range count {
		editor.Args = append(editor.Args, fmt.Sprintf("p%d-%d", id, i))
	}
	editor.Env, editor.Stderr = append(os.Environ(), editorVariable+"="+path), os.Stderr
	out, err := editor.StdoutPipe()
	must(t, err)
	must(t, editor.Start())
	return editor, bufio.NewScanner(out)
}

func TestEditsFromManyProcessesLoseNothing(t *testing.T) {
	const processes, each = 6, 15
	path := filepath.Join(t.TempDir(), "registry.toml")
	var editors []*exec.Cmd
	for id := range processes {
		editor, _ := startEditor(t, path, id, each)
		editors = append(editors, editor)
	}
	for _, editor := range editors {
		must(t, editor.Wait())
	}
	r, err := Load(path)
	must(t, err)
	if len(r.Servers) != processes*each {
		t.Errorf("%d of %d servers are left", len(r.Servers), processes*each)
	}
}

func TestAKilledEditorLeavesAWholeFileWithEveryAcknowledgedEdit(t *testing.T) {
	path := fileWith(t, firstFile)
	random := rand.New(rand.NewPCG(1, 1))
	var acknowledged []string
	editTime := time.Millisecond
	for round := range 500 {
		if round%10 == 0 { // a short file keeps the test quick
			must(t, os.WriteFile(path, []byte(firstFile), 0o600))
			acknowledged = nil
		}
		editor, out := startEditor(t, path, round, 50)
		out.Scan()
		if start := time.Now(); round%10 == 0 {
			if !out.Scan() {
				t.Fatal("no edit works after a kill")
			}
			acknowledged, editTime = append(acknowledged, out.Text()), min(time.Since(start), 10*time.Millisecond)
		}
		time.Sleep(time.Duration(random.Float64() * 2 * float64(editTime)))
		must(t, editor.Process.Kill())
		for out.Scan() {
			acknowledged = append(acknowledged, out.Text())
		}
		_ = editor.Wait()

		r, err := Load(path)
		must(t, err)
		for _, name := range acknowledged {
			if _, ok := r.Server(name); !ok {
				t.Fatalf("round %d: %s is lost", round, name)
			}
		}
		if !strings.HasPrefix(contentOf(t, path), firstFile) {
			t.Fatalf("round %d: the comments are damaged", round)
		}
	}
	_, err := Edit(path, Add(stdioServer("last")))
	must(t, err)
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 2 {
		t.Errorf("want the file and its lock, got %v", entries)
	}
}
