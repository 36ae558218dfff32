package routing

import (
	"strings"
	"testing"

	"perch/tests/internal/rig"
)

const text = "result.contents.0.text"

func TestContestedURIsAndTemplatesLeadToTheirOwnServers(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		const app = `{"name":"show","inputSchema":{"type":"object"},"_meta":{"ui":{"resourceUri":"ui://view"}}}`
		a := newServer(t, "a", rig.Legacy, "tools", app, "resources", `{"uri":"x://both"},{"uri":"x://own"}`,
			"resourceTemplates", `{"uriTemplate":"same://{id}"},{"uriTemplate":"alike://{id}"},{"uriTemplate":"only://{id}"}`)
		b := newServer(t, "b", rig.Modern, "tools", app, "resources", `{"uri":"x://both"}`,
			"resourceTemplates", `{"uriTemplate":"same://{id}"},{"uriTemplate":"alike://{key}"}`)
		c := connect(t, start(t, a, b).URL("/mcp"), era, "{}")

		for _, test := range []struct {
			method, path string
			texts        []string
		}{
			{"resources/list", "resources.#.uri", []string{"a has x://both", "a has x://own", "b has x://both"}},
			{"resources/templates/list", "resourceTemplates.#.uriTemplate", []string{"a has same://7", "a has alike://7", "a has only://7", "b has same://7", "b has alike://7"}},
			{"tools/list", "tools.#._meta.ui.resourceUri", []string{"a has ui://view", "b has ui://view"}},
		} {
			listed := c.request(test.method, "{}").Get("result." + test.path).Array()
			if len(listed) != len(test.texts) {
				t.Fatalf("%s gave %v", test.method, listed)
			}
			for i, item := range listed {
				uri := strings.NewReplacer("{id}", "7", "{key}", "7").Replace(item.Str)
				read := c.read(uri)
				want(t, read, text, test.texts[i])
				want(t, read, "result.contents.0.uri", uri)
				if test.method == "tools/list" && !strings.HasPrefix(uri, "ui://") {
					t.Errorf("the app %s lost its scheme", uri)
				}
			}
		}
		want(t, c.read("x://own"), text, "a has x://own")
		want(t, c.read("only://1"), text, "a has only://1")
		want(t, c.read("x://both"), "error.code", map[string]string{rig.Legacy: "-32002", rig.Modern: "-32602"}[era])
	})
}

func TestResourceLinksCanBeReadBack(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		c := connect(t, start(t, newServer(t, "a", rig.Legacy), newServer(t, "b", rig.Modern)).URL("/mcp"), era, "{}")
		link := func(server, uri string) string {
			return c.call(server+"__do", `{"result":{"content":[{"type":"resource_link","name":"n","uri":"`+uri+`"}]}}`).Get("result.content.0.uri").Str
		}
		first, second := link("a", "made://1"), link("b", "made://1")
		want(t, c.read(first), text, "a has made://1")
		want(t, c.read(second), text, "b has made://1")

		for _, server := range []string{"a", "b"} {
			const page = "https://example.com/wren"
			if got := link(server, page); got != page {
				t.Fatalf("the web link became %s", got)
			}
			want(t, c.read(page), text, server+" has "+page)
		}
	})
}

func TestSubscriptionsAreCountedAndRenewedAfterACrash(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		const (
			updated = "notifications/resources/updated"
			update  = `{"send":[{"method":"` + updated + `","params":{"uri":"x://1"}}]}`
		)
		subscribed, unsubscribed := `"resources/subscribe"`, `"resources/unsubscribe"`
		if era == rig.Modern {
			subscribed, unsubscribed = `"resourceSubscriptions"`, `"notifications/cancelled"`
		}
		a := newServer(t, "a", era, "resources", `{"uri":"x://1"},{"uri":"x://2"}`)
		perch := start(t, a)
		url := perch.URL("/mcp")
		one, two, other := connect(t, url, rig.Legacy, "{}"), connect(t, url, rig.Legacy, "{}"), connect(t, url, rig.Modern, "{}")
		one.subscribe("x://1")
		two.subscribe("x://1")
		a.awaitRead(subscribed, 1)
		other.subscribe("x://2")

		perch.KillServer("a")
		a.awaitRead(subscribed, 4)
		one.call("a__do", update)
		one.await(updated, 1)
		two.await(updated, 1)

		one.request("resources/unsubscribe", `{"uri":"x://1"}`)
		one.call("a__do", update)
		two.await(updated, 2)
		a.awaitRead(unsubscribed, 0)
		two.request("resources/unsubscribe", `{"uri":"x://1"}`)
		a.awaitRead(unsubscribed, 1)

		one.call("a__do", strings.Replace(update, "x://1", "x://2", 1))
		want(t, other.await(updated, 1), "params.uri", "x://2")
		if got := one.received(updated); len(got) != 1 {
			t.Errorf("a client that unsubscribed got %v", got)
		}
	})
}
