package serverlog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantTexts(t *testing.T, lines []Line, want ...string) {
	t.Helper()
	var got []string
	for _, line := range lines {
		got = append(got, line.Text)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func addNumbered(l *Log, from, to, width int) {
	for i := from; i < to; i++ {
		l.Add("stderr", fmt.Sprintf("%0*d", width, i))
	}
}

// wantAccounted checks that each number up to end is there, in order, or is
// counted by a notice. It gives the count.
func wantAccounted(t *testing.T, lines []Line, from, end int) (missed int) {
	t.Helper()
	next := from
	for _, line := range lines {
		number, _ := strconv.Atoi(strings.Fields(line.Text)[0])
		switch {
		case line.Source == ownSource:
			missed += number
			next += number
		case number == next:
			next++
		default:
			t.Errorf("got line %d, want %d", number, next)
			return missed
		}
	}
	if next != end {
		t.Errorf("the lines end at %d, want %d", next, end)
	}
	return missed
}

func TestLinesOutlastARestartUnchanged(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs")
	l := Open(dir, "files")
	if _, err := os.Stat(dir); err == nil {
		t.Error("Open touched the disk")
	}
	l.Add("stderr", "one\ntwo\x1b[0m 日本語")
	l.Add("stderr", "bad \xff")
	l.Close()
	l.Add("stderr", "too late")

	l = Open(dir, "files")
	defer l.Close()
	l.Add("perch", "again")
	wantTexts(t, l.Last(10), "one\ntwo\x1b[0m 日本語", "bad \uFFFD", "again")
	wantTexts(t, l.Last(1), "again")
	wantTexts(t, l.Last(-1))
}

func TestVersion1IsReadAndATornLineCostsNoOther(t *testing.T) {
	l := Open(t.TempDir(), "Files")
	if name := filepath.Base(l.files.current); name != "files-abc7e9892806b047.log" {
		t.Errorf("the file is now called %s", name)
	}
	fixture, err := os.ReadFile("testdata/version1.log")
	check(t, err)
	check(t, os.WriteFile(l.files.current, append(fixture, `{"time":"20`...), 0o600))
	l.Add("stderr", "new")
	l.Close()
	lines := l.Last(10)
	wantTexts(t, lines, `héllo <"world">`, "", "new")
	if lines[0].Source != "stderr" || !lines[0].Time.Equal(time.Date(2026, 1, 2, 3, 4, 5, 5e8, time.UTC)) {
		t.Errorf("got %+v", lines[0])
	}
}

func TestEveryNameGetsAPrivateFileOfItsOwn(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs")
	names := []string{"a", "A", "a.1", "../a", `a:*?"\`, "NUL", "", "日本", "中国", strings.Repeat("é-x", 500)}
	for _, name := range names {
		l := Open(dir, name)
		l.Add("stderr", name)
		l.Close()
		wantTexts(t, Open(dir, name).Last(5), name)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(paths) != len(names) {
		t.Errorf("got %q", paths)
	}
	for _, path := range append(paths, dir) {
		info, err := os.Stat(path)
		check(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestLongLinesAreCutBetweenCharacters(t *testing.T) {
	l := Open(t.TempDir(), "s")
	defer l.Close()
	l.Add("stderr", strings.Repeat("日", 1e6))
	if text := l.Last(1)[0].Text; len(text) > maxText+50 || !utf8.ValidString(text) || !strings.HasSuffix(text, "日… (cut from 3000000 bytes)") {
		t.Errorf("got %d bytes, ending in %q", len(text), text[len(text)-40:])
	}
}

func TestFilesStayBoundedAndHistorySpansThem(t *testing.T) {
	dir := t.TempDir()
	for round := range 7 {
		l := Open(dir, "s")
		addNumbered(l, round*1000, (round+1)*1000, 1000)
		l.Close()
	}
	wantAccounted(t, Open(dir, "s").Last(2500), 4500, 7000)
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		if info, _ := entry.Info(); len(entries) != 2 || info.Size() > maxFileSize {
			t.Errorf("%s, one of %d files, has %d bytes", entry.Name(), len(entries), info.Size())
		}
	}
}

func TestAnIdleLogHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // fails if a goroutine stays
		l := Open(t.TempDir(), "s")
		addNumbered(l, 0, 1000, 100)
		time.Sleep(time.Second)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.unwritten.lines != nil || l.writing != nil {
			t.Errorf("%d lines are held", len(l.unwritten.lines))
		}
	})
}

func TestARefusingDiskLosesOnlyOldLinesAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "logs")
		check(t, os.WriteFile(dir, nil, 0o600)) // in the folder's way
		l := Open(dir, "s")
		addNumbered(l, 0, 1000, 1000)
		time.Sleep(time.Second)
		wantAccounted(t, l.Last(50), 950, 1000)

		check(t, os.Remove(dir))
		l.Close()
		if wantAccounted(t, Open(dir, "s").Last(2000), 0, 1000) == 0 {
			t.Error("every line was kept in memory")
		}
	})
}

func TestAStalledDiskHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := Open(t.TempDir(), "s")
		l.disk <- struct{}{} // as a write that does not return
		began := time.Now()
		addNumbered(l, 0, 6000, 1000)
		if time.Since(began) != 0 {
			t.Error("Add waited")
		}
		wantAccounted(t, l.Last(10), 5990, 6000)
		l.Close()
		<-l.disk
		l.Close()
	})
}

func TestFollowersSeeNoGapOrRepeatWheneverTheyJoin(t *testing.T) {
	const rounds, each = 10, 300
	l := Open(t.TempDir(), "s")
	var followers sync.WaitGroup
	for round := range rounds {
		joined := make(chan struct{})
		followers.Go(func() {
			var lines []Line
			err := l.Follow(t.Context(), rounds*each, func(batch []Line) error {
				if lines == nil {
					close(joined)
				}
				lines = append(lines, batch...)
				return nil
			})
			if missed := wantAccounted(t, lines, 0, rounds*each); err != nil || missed > 0 {
				t.Errorf("missed %d: %v", missed, err)
			}
		})
		addNumbered(l, round*each, (round+1)*each, 1)
		<-joined
	}
	l.Close()
	followers.Wait()
}

func TestASlowFollowerIsToldWhatItMissed(t *testing.T) {
	l := Open(t.TempDir(), "s")
	addNumbered(l, 0, 1, 1)
	var lines []Line
	check(t, l.Follow(t.Context(), 1, func(batch []Line) error {
		if lines == nil {
			addNumbered(l, 1, 600, 10000)
			l.Close()
		}
		lines = append(lines, batch...)
		return nil
	}))
	if wantAccounted(t, lines, 0, 600) == 0 {
		t.Error("the follower's queue has no bound")
	}
}

func TestFollowEndsWithItsContextOrItsError(t *testing.T) {
	l := Open(t.TempDir(), "s")
	defer l.Close()
	l.Add("stderr", "one")
	gone := errors.New("gone")
	if err := l.Follow(t.Context(), 1, func([]Line) error { return gone }); !errors.Is(err, gone) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := l.Follow(ctx, 1, func([]Line) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkTenThousandLinesToDisk(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		l := Open(dir, "s")
		addNumbered(l, 0, 10000, 100)
		l.Close()
	}
}
