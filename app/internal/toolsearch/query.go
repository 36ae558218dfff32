package toolsearch

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// How much of a query is read.
const (
	maxQuery = 1 << 10 // bytes
	maxTerms = 64      // distinct stems, and as many pairs
)

// What a match counts, where a whole word counts 1.
const (
	phraseWeight    = 0.3
	characterWeight = 0.3 // one character of Chinese, whose words mostly have two
	partWeight      = 0.7 // "postgres" for "postgresql", "sheet" for "spreadsheet"
	shortenedWeight = 0.4 // "repository" for "repo"
	typoWeight      = 0.6
)

// Shorter stems, in letters, resemble each other by chance.
const (
	minPart = 4
	minTypo = 5
)

// reading is a term of the index that a piece of the query may mean.
type reading struct {
	term   string
	weight float64
}

// parse gives the readings of each distinct word and pair of the query.
func (x *Index) parse(query string) [][]reading {
	var pieces [][]reading
	terms := stemmer{}.terms(query)
	for _, stem := range firstDistinct(terms.stems) {
		pieces = append(pieces, x.readings(stem))
	}
	for _, pair := range firstDistinct(slices.Concat(terms.pairs, terms.stopPairs)) {
		weight := phraseWeight
		if _, isWord := slices.BinarySearch(x.vocabulary, pair); isWord || isUnspaced(pair) {
			weight = 1
		}
		pieces = append(pieces, []reading{{pair, weight}})
	}
	return pieces
}

func (x *Index) readings(stem string) []reading {
	if isUnspaced(stem) {
		return []reading{{stem, characterWeight}}
	}
	readings := []reading{{stem, 1}}
	letters := utf8.RuneCountInString(stem)
	if letters < minPart || strings.Trim(stem, "0123456789") == "" {
		return readings
	}
	mayBeTypo := letters >= minTypo && x.postings[stem] == nil
	for _, known := range x.vocabulary {
		switch longer := len(known) - len(stem); {
		// A letter or two in front make another word, as in "read" and "thread".
		case longer > 0 && strings.HasPrefix(known, stem), longer > 2 && strings.HasSuffix(known, stem):
			readings = append(readings, reading{known, partWeight})
		case longer < 0 && strings.HasPrefix(stem, known) && utf8.RuneCountInString(known) >= minPart:
			readings = append(readings, reading{known, shortenedWeight})
		case mayBeTypo && max(longer, -longer) <= 1 && oneSlipApart(stem, known):
			readings = append(readings, reading{known, typoWeight})
		}
	}
	return readings
}

// oneSlipApart allows one wrong, missing or extra letter, or two swapped, after the first.
func oneSlipApart(a, b string) bool {
	if a[0] != b[0] {
		return false
	}
	distance := levenshtein.ComputeDistance(a, b)
	return distance == 1 || distance == 2 && slices.Equal(sortedLetters(a), sortedLetters(b))
}

func sortedLetters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }

func isUnspaced(term string) bool {
	return !strings.ContainsFunc(term, func(r rune) bool { return classOf(r) != unspaced })
}

func firstDistinct(terms []string) []string {
	var distinct []string
	for _, term := range terms {
		if len(distinct) < maxTerms && !slices.Contains(distinct, term) {
			distinct = append(distinct, term)
		}
	}
	return distinct
}
