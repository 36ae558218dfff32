package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/app/control"
	"perch/app/internal/install"
	"perch/registry"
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
		rows = append(rows, []string{input.Key, traits(input), cmp.Or(input.Description, input.Title)})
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

// interviewer asks a person at a terminal.
type interviewer struct {
	in    *os.File
	lines *bufio.Reader
	out   printer
}

var errDeclined = errors.New("nothing was installed")

func (p *program) interviewer(cmd *cobra.Command) (_ interviewer, atTerminal bool) {
	file, ok := cmd.InOrStdin().(*os.File)
	return interviewer{file, bufio.NewReader(file), p.err}, ok && term.IsTerminal(int(file.Fd()))
}

// complete asks for the inputs that have no answer or a bad one. Unless all is set, it passes over those that can do without.
func (i interviewer) complete(ctx context.Context, installer install.Manager, request *control.InstallRequest, plan control.InstallPlan, all bool) (err error) {
	for _, input := range plan.Inputs {
		_, answered := request.Values[input.Key]
		for ask := all && !answered; ; ask, answered = false, true {
			at := slices.IndexFunc(plan.Problems, func(problem registry.Problem) bool { return problem.Key == input.Key })
			if at < 0 && !ask {
				break
			} else if at >= 0 && answered {
				i.out.linef("%s", plan.Problems[at].Message)
			}
			if request.Values[input.Key], err = i.ask(input); err != nil {
				return err
			} else if len(request.Values[input.Key]) == 0 {
				delete(request.Values, input.Key)
			}
			if plan, err = installer.Plan(ctx, *request); err != nil {
				return err
			}
		}
	}
	return nil
}

// ask reads one answer or, for a list, one a line until an empty one.
func (i interviewer) ask(input control.Input) (values []string, err error) {
	i.out.linef("%s (%s)", cmp.Or(input.Title, input.Key), traits(input))
	i.out.indented(input.Description)
	for prompt := "> "; len(values) == 0 || input.Repeated; prompt = "Another, or Enter to go on> " {
		var value string
		if input.Secret {
			value, err = promptForSecret(i.in, i.out.to, "(not shown) "+prompt)
		} else {
			value, err = i.line(prompt)
		}
		if value == "" || err != nil {
			break
		}
		if rest, ok := strings.CutPrefix(value, "~/"); ok && !input.Secret && input.Format != control.TextInput {
			userHome, _ := os.UserHomeDir() // no shell was there to do it
			value = filepath.Join(cmp.Or(userHome, "~"), rest)
		}
		values = append(values, value)
	}
	return values, err
}

func (i interviewer) line(prompt string) (string, error) {
	_, _ = io.WriteString(i.out.to, prompt)
	text, err := i.lines.ReadString('\n')
	if err != nil {
		i.out.linef("")
		return "", errDeclined
	}
	return strings.TrimSpace(text), nil
}

func (i interviewer) confirm() error {
	answer, err := i.line("A server can do all that you can on this computer. Go on? [y/N] ")
	if err != nil || !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
		return errDeclined
	}
	return nil
}
