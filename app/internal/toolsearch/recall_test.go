package toolsearch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

var dataFolder = flag.String("data", "", "a `folder` with tools.jsonl and tasks.jsonl")

const resultsPerStep = 5

// task is a line of tasks.jsonl.
type task struct {
	Steps []string `json:"steps"`
	Tools []string `json:"tools"`
}

type searchFunc func(query string, limit int) []int

// BenchmarkRecall reports task recall and the time of one search:
//
//	go test ./app/internal/toolsearch -run '^$' -bench . -data FOLDER
//
// The weights were tuned on the odd-numbered tasks. To tune again, add
// -bench Recall/odd, which keeps the other scores out of sight.
func BenchmarkRecall(b *testing.B) {
	tools, all := readData(b)
	var odd, even []task
	for i, task := range all {
		if line := i + 1; line%2 == 1 {
			odd = append(odd, task)
		} else {
			even = append(even, task)
		}
	}
	index, plain := New(tools), plainBM25(tools)
	run := func(name string, tasks []task) {
		b.Run(name, func(b *testing.B) {
			var steps []string
			for _, task := range tasks {
				steps = append(steps, task.Steps...)
			}
			for i := 0; b.Loop(); i++ {
				index.Search(steps[i%len(steps)], resultsPerStep)
			}
			b.ReportMetric(recall(index.Search, tools, tasks), "recall")
			b.ReportMetric(recall(plain, tools, tasks), "plain-BM25-recall")
		})
	}
	run("odd", odd)
	run("even", even)
	run("all", all)
}

func BenchmarkNew(b *testing.B) {
	tools, _ := readData(b)
	b.ReportAllocs()
	for b.Loop() {
		New(tools)
	}
	b.ReportMetric(float64(len(tools)), "tools")
}

// recall is the share of a task's tools that a search for any of its steps finds, averaged over tasks.
func recall(search searchFunc, tools []Tool, tasks []task) float64 {
	sum := 0.0
	for _, task := range tasks {
		found := map[string]bool{}
		for _, step := range task.Steps {
			for _, i := range search(step, resultsPerStep) {
				found[tools[i].Name] = true
			}
		}
		for _, name := range task.Tools {
			if found[name] {
				sum += 1 / float64(len(task.Tools))
			}
		}
	}
	return sum / float64(len(tasks))
}

// plainBM25 is the baseline: the same text as one field, split at punctuation, without stemming.
func plainBM25(tools []Tool) searchFunc {
	const k1, b = 1.2, 0.75
	word := regexp.MustCompile(`[a-z0-9]+|\p{Han}`)
	split := func(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }
	counts := map[string]map[int]float64{}
	lengths, mean := make([]float64, len(tools)), 0.0
	for i, tool := range tools {
		for _, w := range split(string(bytes.Join(fieldsOf(tool)[:], nil))) {
			if counts[w] == nil {
				counts[w] = map[int]float64{}
			}
			counts[w][i]++
			lengths[i]++
		}
		mean += lengths[i] / float64(len(tools))
	}
	return func(query string, limit int) []int {
		scores := make([]float64, len(tools))
		var found []int
		for _, w := range split(query) {
			idf := math.Log(float64(len(tools)+1) / (float64(len(counts[w])) + 0.5))
			for i, n := range counts[w] {
				if scores[i] == 0 {
					found = append(found, i)
				}
				scores[i] += idf * n / (n + k1*(1-b+b*lengths[i]/mean))
			}
		}
		slices.SortFunc(found, func(i, j int) int { return cmp.Or(cmp.Compare(scores[j], scores[i]), i-j) })
		return found[:min(limit, len(found))]
	}
}

func readData(b *testing.B) (tools []Tool, tasks []task) {
	if *dataFolder == "" {
		b.Skip("give -data FOLDER, where FOLDER holds tools.jsonl and tasks.jsonl")
	}
	lines := func(name string) [][]byte {
		data, err := os.ReadFile(filepath.Join(*dataFolder, name))
		require.NoError(b, err)
		return slices.Collect(bytes.Lines(data))
	}
	for _, line := range lines("tools.jsonl") {
		tools = append(tools, Tool{gjson.GetBytes(line, "server").Str, gjson.GetBytes(line, "name").Str, line})
	}
	for _, line := range lines("tasks.jsonl") {
		var task task
		require.NoError(b, json.Unmarshal(line, &task))
		tasks = append(tasks, task)
	}
	return tools, tasks
}
