package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type file struct {
	name, content string
	mode          fs.FileMode
	declared      uint64 // a size other than the true one
}

func link(name, target string) file { return file{name: name, content: target, mode: fs.ModeSymlink} }

func manifestOf(server string) file {
	return file{name: "manifest.json", content: `{"manifest_version":"0.4","name":"n","version":"1","server":` + server + `}`}
}

func binary() []file {
	return []file{manifestOf(`{"type":"binary","entry_point":"bin/run","mcp_config":{"command":"bin/run"}}`), {name: `bin\run`, content: "program"}}
}

func archive(t *testing.T, files ...file) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, f := range files {
		header, create := &zip.FileHeader{Name: f.name}, w.CreateHeader
		if f.declared != 0 {
			header.UncompressedSize64, header.CompressedSize64, create = f.declared, uint64(len(f.content)), w.CreateRaw
		}
		header.SetMode(f.mode | 0o644)
		out, err := create(header)
		require.NoError(t, err)
		fmt.Fprint(out, f.content)
	}
	require.NoError(t, w.Close())
	return data.Bytes()
}

func openData(t *testing.T, system string, data []byte) (*Bundle, error) {
	path := filepath.Join(t.TempDir(), "a.dxt")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	b, err := open(path, system)
	if err == nil {
		t.Cleanup(func() { _ = b.Close() })
	}
	return b, err
}

func TestASignedBundleUnpacksWithItsModesAndLinks(t *testing.T) {
	files := append(binary(), file{name: "tool", mode: 0o111 | fs.ModeSetuid}, file{name: "./data/", mode: fs.ModeDir})
	if runtime.GOOS != "windows" { // where links take a privilege
		files = append(files, link("data/run", "../bin/run"))
	}
	signature := "MCPB_SIG_V1\x00\x10\x00\x00" + strings.Repeat("s", 4096) + "MCPB_SIG_END"
	b, err := openData(t, "linux", append(archive(t, files...), signature...))
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "new", "1")
	require.NoError(t, b.Unpack(t.Context(), dir))
	assert.ErrorContains(t, b.Unpack(t.Context(), dir), "not empty")
	assert.Equal(t, filepath.Join(dir, "bin", "run"), b.Fill("s", dir, nil).Server.Command)
	assert.FileExists(t, filepath.Join(dir, "bin", "run"))
	if runtime.GOOS != "windows" {
		for name, want := range map[string]fs.FileMode{"data/run": 0o700, "tool": 0o700, "manifest.json": 0o600} {
			info, err := os.Stat(filepath.Join(dir, name))
			require.NoError(t, err)
			assert.Equal(t, want, info.Mode()&^0o055, name)
		}
	}
}

func TestPathsThatLeaveTheFolderAreRefused(t *testing.T) {
	for _, files := range [][]file{
		{{name: "../x"}}, {{name: "a/../../x"}}, {{name: `..\x`}}, {{name: "/x"}}, {{name: `C:\x`}}, {{name: "C:x"}}, {{name: `\\host\share\x`}},
		{link("l", "..")}, {link("l", "/x")}, {link("a/l", `..\..\x`)}, {link("l", "C:/x")},
		{link("a/up", ".."), link("a/up/l", "..")}, {link("L", "bin"), {name: "l/x"}},
	} {
		_, err := openData(t, "linux", archive(t, append(binary(), files...)...))
		assert.ErrorContains(t, err, "leads out of the bundle's folder", files)
	}
}

func TestLimitsAndDamage(t *testing.T) {
	many := make([]file, maxFiles+1)
	for i := range many {
		many[i].name = fmt.Sprint(i)
	}
	longNames := make([]file, maxIndex>>15)
	for i := range longNames {
		longNames[i].name = fmt.Sprint(i) + strings.Repeat("n", 1<<15)
	}
	whole := archive(t, binary()...)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{archive(t, many...), "more than 100,000 files"},
		{archive(t, longNames...), "more than 100,000 files"},
		{archive(t, file{name: "a", declared: maxUnpacked}, file{name: "b", declared: 1}), "more than 2 GiB"},
		{archive(t, file{name: "a", declared: 5}, file{name: "b", declared: 1<<64 - 2}), "more than 2 GiB"},
		{archive(t, file{name: "manifest.json", declared: maxManifest + 1}), "larger than 4096 KiB"},
		{archive(t, append(binary(), binary()...)...), "twice"},
		{archive(t, file{name: "a", mode: fs.ModeNamedPipe}), "a device or a pipe"},
		{archive(t, file{name: "a"}), "no manifest.json"},
		{archive(t, file{name: "notes/manifest.json"}), `inside the folder "notes"`},
		{whole[:len(whole)/2], "cut short"},
		{nil, "not a ZIP"},
	} {
		_, err := openData(t, "linux", c.data)
		assert.ErrorContains(t, err, c.want)
	}

	huge := filepath.Join(t.TempDir(), "huge.mcpb")
	require.NoError(t, os.WriteFile(huge, nil, 0o600))
	require.NoError(t, os.Truncate(huge, maxSize+1))
	_, err := Open(huge)
	assert.ErrorContains(t, err, "larger than 512 MiB")
}

func TestAFailedUnpackLeavesNothing(t *testing.T) {
	b, err := openData(t, "linux", archive(t, append(binary(), file{name: "liar", content: strings.Repeat("x", 1<<20), declared: 10})...))
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "1")
	assert.ErrorContains(t, b.Unpack(t.Context(), dir), "not of the size it declares")
	assert.NoDirExists(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, b.Unpack(ctx, dir), context.Canceled)
	assert.NoDirExists(t, dir)
}

func TestADownloadIsKeptOnlyIfItsHashIsRight(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.Path {
		case "/release":
			http.Redirect(w, req, "/file", http.StatusFound)
		case "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(maxSize+1))
		case "/missing":
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, req.URL.Path)
		}
	}))
	defer server.Close()
	dir, sum := t.TempDir(), fmt.Sprintf("%x", sha256.Sum256([]byte("/file")))
	to := filepath.Join(dir, "a.mcpb")
	for path, want := range map[string]string{"/other": "SHA-256 is not", "/huge": "larger than 512 MiB", "/missing": "404 Not Found"} {
		assert.ErrorContains(t, Download(t.Context(), server.URL+path, sum, to), want)
	}
	assert.ErrorContains(t, Download(t.Context(), server.URL+"/file", "", to), "no SHA-256")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
	require.NoError(t, Download(t.Context(), server.URL+"/release", sum, to))
	assert.FileExists(t, to)
}
