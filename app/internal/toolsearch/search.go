package toolsearch

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// nameBonus is the most that a score grows when the query has all of the tool's name.
	nameBonus = 0.6
	// namesakeFactor lowers a tool for each better one of the same name, so that
	// two copies of a server do not fill the results.
	namesakeFactor = 0.7
)

// match is how well a tool answers a query.
type match struct {
	tool  int
	score float64
	named int // see names.askedFor
}

// Search gives the positions of up to limit matching tools, best first.
// Equal matches keep the order in which New got them.
func (x *Index) Search(query string, limit int) []int {
	query = clip(strings.TrimSpace(query), maxQuery)
	folded := fold(query)
	var matches []match
	for i, sum := range x.sums(query) {
		if named := x.tools[i].askedFor(query, folded); named > 0 || sum.score > 0 {
			score := sum.score * (1 + nameBonus*min(1, sum.nameShare))
			matches = append(matches, match{tool: i, named: named, score: score})
		}
	}
	slices.SortFunc(matches, bestFirst)
	x.lowerNamesakes(matches)
	slices.SortFunc(matches, bestFirst)

	var found []int
	for _, m := range matches[:max(0, min(limit, len(matches)))] {
		found = append(found, m.tool)
	}
	return found
}

// sums adds up, for each tool, its best reading of each piece of the query.
func (x *Index) sums(query string) []evidence {
	sums := make([]evidence, len(x.tools))
	best := make([]evidence, len(x.tools))
	for _, readings := range x.parse(query) {
		clear(best)
		for _, r := range readings {
			for _, p := range x.postings[r.term] {
				best[p.tool].score = max(best[p.tool].score, r.weight*p.score)
				best[p.tool].nameShare = max(best[p.tool].nameShare, r.weight*p.nameShare)
			}
		}
		for i, e := range best {
			sums[i].score += e.score
			sums[i].nameShare += e.nameShare
		}
	}
	return sums
}

// askedFor is 2 if the query is the tool's name, 1 if it is but for case and
// punctuation, and otherwise 0.
func (n names) askedFor(query, folded string) int {
	switch {
	case query != "" && (query == n.own || query == n.full):
		return 2
	case folded != "" && (folded == n.foldedOwn || folded == n.foldedFull):
		return 1
	}
	return 0
}

func (x *Index) lowerNamesakes(sorted []match) {
	better := make(map[string]float64, len(sorted))
	for i, m := range sorted {
		name := x.tools[m.tool].foldedOwn
		sorted[i].score *= math.Pow(namesakeFactor, better[name])
		better[name]++
	}
}

func bestFirst(a, b match) int {
	return cmp.Or(b.named-a.named, cmp.Compare(b.score, a.score), a.tool-b.tool)
}
