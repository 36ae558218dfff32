// Package toolsearch ranks tools by how well their definitions match a query.
package toolsearch

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Tool is one entry of a server's tool list.
type Tool struct {
	Server     string
	Name       string          // as its server knows it
	Definition json.RawMessage // the tool's whole JSON
}

// Index never changes once built, so it is safe for concurrent use.
type Index struct{ postings map[string][]int }

// New indexes tools.
func New(tools []Tool) *Index {
	x := &Index{postings: map[string][]int{}}
	s := stemmer{}
	for i, tool := range tools {
		for _, text := range fieldsOf(tool) {
			for _, stem := range slices.Compact(slices.Sorted(slices.Values(s.stems(string(text))))) {
				x.postings[stem] = append(x.postings[stem], i)
			}
		}
	}
	return x
}

// Search gives the positions of up to limit matching tools, best first.
func (x *Index) Search(query string, limit int) []int {
	scores := map[int]float64{}
	var found []int
	for _, stem := range (stemmer{}).stems(clip(query, 1024)) {
		for _, i := range x.postings[stem] {
			if scores[i] == 0 {
				found = append(found, i)
			}
			scores[i] += 1 / float64(len(x.postings[stem]))
		}
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return found[:max(0, min(limit, len(found)))]
}
