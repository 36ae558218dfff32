package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"perch/supervisor"
)

const (
	separator = "__"
	// maxName fits every known assistant's limit, once that has added its own prefix.
	maxName = 46
	cutName = 37
)

// safeName replaces what some assistant would refuse in a name.
func safeName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}

// folded is a name as the assistants see it that turn "-" into "_".
func folded(name string) string { return strings.ReplaceAll(name, "-", "_") }

// mergedNames names a server's tools or prompts on a merged route, in order.
// Assistants store permissions by name, so no other server has any part in it.
func mergedNames(server string, items []supervisor.Item) []string {
	spellings := map[string]string{} // of each folded name; "" once there are several
	for _, item := range items {
		if other, seen := spellings[folded(item.Key)]; !seen {
			spellings[folded(item.Key)] = item.Key
		} else if other != item.Key {
			spellings[folded(item.Key)] = ""
		}
	}
	// Folded, "a--b__c" could also be the tool "b__c" of a server "a".
	blursSeparator := strings.Contains(folded(server)+"_", separator)

	names := make([]string, len(items))
	for i, item := range items {
		name := server + separator + item.Key
		clashes := spellings[folded(item.Key)] == "" && strings.Contains(item.Key, "-")
		if safe := safeName(name); safe != name || len(name) > maxName || clashes || blursSeparator {
			sum := sha256.Sum256([]byte(server + "\x00" + item.Key))
			name = safe[:min(len(safe), cutName)] + "_" + hex.EncodeToString(sum[:4])
		}
		names[i] = name
	}
	return names
}

// couldOwn reports whether a merged name begins as this server's names do.
func couldOwn(server, name string) bool {
	prefix := safeName(server + separator)
	return strings.HasPrefix(name, prefix[:min(len(prefix), cutName)])
}
