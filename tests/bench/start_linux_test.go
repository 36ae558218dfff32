package bench

import (
	"fmt"
	"testing"

	"perch/tests/internal/rig"
)

func BenchmarkStart(b *testing.B) {
	f := newFleet(b, 70, 530)
	var took samples
	for range 1 + *rounds {
		took = append(took, milliseconds(f.start()))
		f.awaitRunning()
		f.Stop()
	}
	report(fmt.Sprintf("Start to a complete tools/list, 70 servers and 530 tools: median [quartiles] of %d rounds", *rounds),
		"cached\t"+spread(took[1:], "ms"), fmt.Sprintf("the first start, with no cache\t%.0f ms", took[0]))
}

func BenchmarkSave(b *testing.B) {
	rows := []string{"\tin place\tby a rename"}
	for _, servers := range []int{10, 200} {
		f := newFleet(b, servers, 25*servers)
		f.start()
		f.awaitRunning()
		c := f.client(rig.Legacy)
		launch := func(save func(testing.TB, string, string)) float64 {
			defer f.restore()
			took := f.add(save)
			f.list(c, f.tools+1)
			return milliseconds(took)
		}
		var inPlace, renamed samples
		for range *rounds {
			inPlace, renamed = append(inPlace, launch(saveInPlace)), append(renamed, launch(rig.Replace))
		}
		f.Stop()
		rows = append(rows, fmt.Sprintf("beside %d servers\t%s\t%s", servers, spread(inPlace, "ms"), spread(renamed, "ms")))
	}
	report(fmt.Sprintf("Saved file to the new server's launch: median [quartiles] of %d rounds", *rounds), rows...)
}
