package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"perch/app/control"
	"perch/app/internal/inputs"
)

type hit struct {
	name       string
	score      int
	deprecated bool
	offset     int64
}

// best returns the first matches, and how many there are in all.
func (c *cache) best(text string, limit int) ([]control.CatalogEntry, int, error) {
	wanted := fold(strings.TrimSpace(text))
	words := split(wanted)
	var hits []hit
	err := c.scan(func(line []byte, offset int64) {
		fields := gjson.GetManyBytes(line, "name", "title", "description", "deprecated")
		if score := match(wanted, words, fold(fields[0].Str), fold(fields[1].Str), fold(fields[2].Str)); score > 0 {
			hits = append(hits, hit{fields[0].Str, score, fields[3].Bool(), offset})
		}
	})
	if err != nil {
		return nil, 0, err
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(b.rank()-a.rank(), strings.Compare(a.name, b.name))
	})
	entries := []control.CatalogEntry{}
	for _, h := range hits[:min(limit, len(hits))] {
		e, err := c.entryAt(h.offset)
		if err != nil {
			return nil, 0, err
		}
		entries = append(entries, e.summary())
	}
	return entries, len(hits), nil
}

func (h hit) rank() int {
	if h.deprecated {
		return h.score / 2
	}
	return h.score
}

// fold evens out case, and full-width letters as a Chinese keyboard types them.
func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

// split cuts text at punctuation, and where Chinese meets another script.
func split(text string) (words []string) {
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		for word != "" {
			chinese := isChinese(word)
			end := strings.IndexFunc(word, func(r rune) bool { return unicode.Is(unicode.Han, r) != chinese })
			if end < 0 {
				end = len(word)
			}
			words, word = append(words, word[:end]), word[end:]
		}
	}
	return words
}

func isBreak(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func isChinese(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.Is(unicode.Han, first)
}

// match scores an entry, with 0 unless it has every word.
func match(wanted string, words []string, name, title, description string) int {
	switch {
	case wanted == name:
		return 1 << 20
	case strings.ContainsAny(wanted, "./") && strings.Contains(name, wanted):
		return 1 << 10
	case len(words) == 0 && !strings.Contains(title+description, wanted):
		return 0
	}
	// Most namespaces begin so, which says nothing of what the server is for.
	publisher, short, _ := strings.Cut(strings.TrimPrefix(name, "io.github."), "/")
	score := 1
	for _, word := range words {
		inNames := max(4*closeness(short, word), 4*closeness(title, word))
		points := inNames + 2*closeness(publisher, word) + closeness(description, word)
		if points == 0 {
			return 0
		}
		score += points
	}
	if phrase := strings.Join(words, "-"); inputs.ServerName(short) == phrase || inputs.ServerName(title) == phrase {
		score += 20
	}
	return score
}

// closeness is 4 for a whole word of the text, 3 for the start of one, 2 for
// any part, and 1 for something like it.
func closeness(text, word string) (best int) {
	for from := 0; best < 4; from++ {
		found := strings.Index(text[from:], word)
		if found < 0 {
			break
		}
		from += found
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(word):])
		switch {
		case isChinese(word), isBreak(before) && isBreak(after):
			best = 4
		case isBreak(before):
			best = 3
		default:
			best = max(best, 2)
		}
	}
	if best == 0 && resembles(text, word) {
		return 1
	}
	return best
}

// resembles finds the singular of a plural. Chinese has no spaces, so there it
// asks for half of the pairs of characters.
func resembles(text, word string) bool {
	if !isChinese(word) {
		return len(word) > 4 && strings.Contains(text, strings.TrimSuffix(word, "s"))
	}
	characters, found := []rune(word), 0
	for i := range len(characters) - 1 {
		if strings.Contains(text, string(characters[i:i+2])) {
			found++
		}
	}
	return found > 0 && 2*found >= len(characters)-1
}
