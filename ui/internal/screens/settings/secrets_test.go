package settings

import (
	"testing"

	"perch/app/control"
	"perch/ui/internal/look"
	"perch/ui/internal/uitest"
)

func TestAddingAMissingSecretStartsItsServer(t *testing.T) {
	a := uitest.Start(t, uitest.Server(t, "demo", `env = { KEY = "${secret:DEMO_KEY}" }`))
	demo := func() control.Server { server, _ := a.Session.View().Server("demo"); return server }
	a.Show(secretsSection)
	a.WaitText("only you can read")
	a.Wait("the cause", func() bool { return demo().ErrorCode == "missing_secret" })
	a.Tap("Add secret")
	boxes := uitest.All[*look.Entry](a)
	boxes[0].SetText("two words")
	boxes[1].SetText("planted")
	a.Tap("Save")
	a.WaitText("letters, digits")
	a.Capture("secrets-add")
	boxes[0].SetText("DEMO_KEY")
	a.Tap("Save")
	a.Wait("the server", func() bool { return demo().State == control.Running && a.Shows("Replace") })
	a.Capture("secrets")
	a.Tap("Remove")
	a.WaitText("cannot be undone")
	a.Tap("Remove")
	a.Wait("its absence", func() bool { return !a.Shows("DEMO_KEY") && demo().ErrorCode == "missing_secret" })
}
