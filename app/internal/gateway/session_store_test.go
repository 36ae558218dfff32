package gateway

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var fixtureOrigin = origin{assistant: "default", route: route{server: "files"}}

func openFixtureStore(t *testing.T) (store *sessionStore, id string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/sessions-v1")); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, "id.txt"))
	if err != nil {
		t.Fatal(err)
	}
	if store, err = openSessionStore(dir, slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	return store, strings.TrimSpace(string(data))
}

func TestAVersion1SessionIsStillValid(t *testing.T) {
	store, id := openFixtureStore(t)
	_, record, valid := store.redeem(id, fixtureOrigin)
	if !valid || record.LogLevel != "warning" || !slices.Equal(record.Subscriptions, []string{"file:///notes.txt"}) ||
		record.Greeting.Revision != "2025-06-18" || string(record.Greeting.Capabilities) != `{"elicitation":{}}` {
		t.Fatalf("valid: %v, record: %+v", valid, record)
	}
}

func TestASessionIDIsValidOnlyUnchangedAndWhereItWasIssued(t *testing.T) {
	store, id := openFixtureStore(t)
	for _, from := range []origin{{assistant: "other", route: fixtureOrigin.route}, {assistant: "default"}} {
		if _, _, valid := store.redeem(id, from); valid {
			t.Errorf("it is valid for %+v", from)
		}
	}
	for i := range id {
		changed := []byte(id)
		changed[i] ^= 1
		if _, _, valid := store.redeem(string(changed), fixtureOrigin); valid {
			t.Errorf("it is valid with byte %d changed", i)
		}
	}
}

func TestFilesOfANewerPerchAreNotGuessedAt(t *testing.T) {
	store, id := openFixtureStore(t)
	nonce, _, _ := store.redeem(id, fixtureOrigin)
	store.write(store.path(nonce), sessionRecord{Version: sessionFormat + 1})
	if _, _, valid := store.redeem(id, fixtureOrigin); valid {
		t.Error("a newer record was accepted")
	}
	store.write(filepath.Join(store.dir, keyFile), keyRecord{sessionFormat + 1, "key"})
	if _, err := openSessionStore(store.dir, store.log); err == nil {
		t.Error("a newer key was accepted")
	}
}
