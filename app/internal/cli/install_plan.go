package cli

import (
	"cmp"
	"strings"

	"perch/app/control"
)

func printPlan(out printer, plan control.InstallPlan) {
	out.linef("%s", strings.Join(strings.Fields(cmp.Or(plan.Title, plan.Name)+" "+plan.Version), " "))
	out.indented(strings.Join(strings.Fields(plan.Description), " "))
	if plan.Deprecated {
		out.indented("Its publisher has deprecated it.")
	}
	section := func(title string, lines ...string) {
		if len(lines) > 0 {
			out.linef("%s", title)
			out.indented(strings.Join(lines, "\n"))
		}
	}
	section("First:", plan.Steps...)
	section("The server "+plan.Name+" will be:", plan.Runs)
	section("With:", plan.Settings...)
}

func printInputs(out printer, plan control.InstallPlan) {
	if len(plan.Inputs) == 0 {
		return
	}
	out.linef("Answer these with --set KEY=VALUE:")
	rows := [][]string{{"KEY", "TAKES", "DESCRIPTION"}}
	for _, input := range plan.Inputs {
		description := cmp.Or(input.Description, input.Title)
		if description == input.Key {
			description = "-"
		}
		rows = append(rows, []string{input.Key, traits(input), description})
	}
	out.table(rows)
}

func printObstacles(out printer, plan control.InstallPlan) {
	for _, problem := range plan.Problems {
		out.linef("perch: %s", problem.Message)
	}
	if plan.MissingRuntime != "" {
		out.linef("perch: %s", plan.MissingRuntime)
	}
}

func traits(input control.Input) string {
	all := []string{cmp.Or(strings.Join(input.Choices, " or "), string(input.Format), "string")}
	for _, trait := range []struct {
		has  bool
		text string
	}{
		{input.Required, "required"}, {input.Secret, "secret"}, {input.Repeated, "several"},
		{len(input.Default) > 0 && !input.Secret, "default " + strings.Join(input.Default, " and ")},
	} {
		if trait.has {
			all = append(all, trait.text)
		}
	}
	return strings.Join(all, ", ")
}
