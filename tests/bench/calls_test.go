package bench

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"perch/tests/internal/rig"
)

var withPeers = flag.Bool("peers", true, "measure supergateway and mcp-proxy too")

// turn is longer than the activity log's pause between writes, so that every turn pays for some.
const turn = 500 * time.Millisecond

// contender is one gateway with clients of one era, and what each round measured of it.
type contender struct {
	name    string
	clients []*client

	p50, p99, rate, large samples
}

func newContender(b *testing.B, g gateway, era string) *contender {
	c := &contender{name: g.name}
	for range 16 {
		c.clients = append(c.clients, g.connect(b, era))
	}
	rate(b, c.clients, 2*turn) // connections, and Node's compiler
	return c
}

// withEverythingOn starts Perch as people run it: with a token, rules to apply and the activity log.
func withEverythingOn(t testing.TB, servers ...string) *rig.Perch {
	perch := rig.Start(t, append(servers, rig.Echo(t).Entry("s", `disabled_tools = ["delete_*"]`, `on_change = "hold"`))...)
	perch.WaitRunning("s")
	return perch
}

func BenchmarkCalls(b *testing.B) {
	other := func(name string, peer *rig.Peer) gateway {
		return gateway{name: name, url: peer.URL, tool: "echo", bare: name == "floor"}
	}
	perch := withEverythingOn(b)
	gateways := []gateway{other("floor", rig.Floor(b, rig.Echo(b))), perchGateway(perch, "s")}
	if *withPeers {
		gateways = append(gateways, other("supergateway", rig.Supergateway(b, rig.Echo(b))), other("mcp-proxy", rig.MCPProxy(b, rig.Echo(b))))
	}
	for _, era := range rig.Eras {
		var contenders []*contender
		for _, g := range gateways {
			contenders = append(contenders, newContender(b, g, era))
		}
		bridge, _ := connectBridge(b, perch.Command("stdio"), "s__echo", era)
		compare(b, era, contenders, bridge)
	}
}

// compare takes the floor first and Perch second.
func compare(b *testing.B, era string, contenders []*contender, bridge *client) {
	floor, direct, mebibyte := contenders[0], contenders[1], lines(1<<20)
	var added samples
	for round := range *rounds {
		each := func(measure func(*contender)) {
			for i := range contenders {
				measure(contenders[(i+round)%len(contenders)])
			}
		}
		each(func(c *contender) {
			took := latencies(b, c.clients[0], small, turn)
			c.p50, c.p99 = append(c.p50, took.median()), append(c.p99, took.percentile(99))
		})
		added = append(added, latencies(b, bridge, small, turn).median()-direct.p50[round])
		each(func(c *contender) { c.rate = append(c.rate, rate(b, c.clients, turn)) })
		each(func(c *contender) { c.large = append(c.large, latencies(b, c.clients[0], mebibyte, turn).median()) })
	}

	cell := func(own, floors samples, unit string) string {
		ratios := own.against(floors)
		return fmt.Sprintf("\t%.2f [%.2f %.2f] (%.0f%s)", ratios.median(), ratios.percentile(25), ratios.percentile(75), own.median(), unit)
	}
	rows := []string{"\tsmall call, p50\tp99\tcalls a second, 16 clients\t1 MiB result, p50"}
	for _, c := range contenders {
		rows = append(rows, c.name+cell(c.p50, floor.p50, " µs")+cell(c.p99, floor.p99, " µs")+cell(c.rate, floor.rate, "")+cell(c.large, floor.large, " µs"))
	}
	rows = append(rows, "perch stdio adds"+cell(added, floor.p50, " µs"))
	report(fmt.Sprintf("Clients of %s, against the floor: median [quartiles] of %d rounds", era, *rounds), rows...)
}
