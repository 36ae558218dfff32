package install

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"perch/app/control"
	"perch/registry"
	"perch/ui/internal/look"
	"perch/ui/internal/screen"
	"perch/ui/internal/session"
)

// form has the questions on its left, and on its right the plan that their answers give.
type form struct {
	screen.Context
	source control.InstallRequest // without the answers
	back   func()
	about  func(control.InstallPlan) []fyne.CanvasObject // what stands above the questions

	name      *box
	nameField *look.Field
	inputs    []*input
	answers   control.Values // what the person has entered, also for other ways

	plan     control.InstallPlan
	failure  error // why there is no plan
	planning bool
	drawn    bool // the questions are those of the present way
	pressed  bool // Install was pressed, so every problem is shown
	waiting  bool // Install was pressed while the plan was being made
	edited   bool

	questions, preview *look.Column
	halves             *fyne.Container
	button             *widget.Button
}

func newForm(c screen.Context, source control.InstallRequest, back screen.Place) *form {
	f := &form{Context: c, source: source, back: c.Link(back), answers: control.Values{}}
	f.name = f.newBox("", func(string) { f.changed() })
	f.nameField = look.NewField(lang.L("Name"), lang.L("Your AI apps see it in front of each tool's name."), f.name)
	return f
}

func (f *form) page(title string, body fyne.CanvasObject) fyne.CanvasObject {
	return look.Page(lang.L("Install {{.Name}}", named{look.Flow(title, titleCells)}), f.back, nil, body)
}

func (f *form) open(title string) fyne.CanvasObject {
	f.questions, f.preview = look.NewColumn(), look.NewColumn(look.Note(lang.L("Working out the steps…")))
	f.button = look.Primary(lang.L("Install"), f.press)
	f.button.Disable()
	f.questions.Set(f.about(f.plan)...)
	f.Shell.Guard(func() bool { return f.edited })
	f.Shell.OnKey(screen.Key(fyne.KeyS), f.press)
	f.replan()
	if f.source.Entry == "" {
		f.questions.Hide() // until there are any
	}
	f.halves = container.NewGridWithRows(1, f.questions.Scroll, f.preview.Scroll)
	buttons := look.Footer(layout.NewSpacer(), widget.NewButton(lang.L("Cancel"), f.back), f.button)
	return f.page(title, look.Border(nil, buttons, nil, nil, f.halves))
}

func (f *form) request() control.InstallRequest {
	request := f.source
	request.Name, request.Values = strings.TrimSpace(f.name.Text), control.Values{}
	for _, in := range f.inputs {
		if values, answered := in.answer(); answered {
			request.Values[in.Key] = values
		}
	}
	return request
}

func (f *form) changed() {
	f.edited, f.waiting = true, false
	f.replan()
}

func (f *form) chooseWay(id string) {
	for _, in := range f.inputs {
		if in.Secret { // the other way may have an input of that key which is no secret
			delete(f.answers, in.Key)
		}
	}
	f.source.Way, f.inputs, f.drawn, f.pressed, f.waiting = id, nil, false, false, false
	f.button.Disable()
	f.replan()
}

// replan asks once at a time, and again if the answers have changed meanwhile.
func (f *form) replan() {
	if f.planning {
		return
	}
	f.planning = true
	asked := f.request()
	session.Fetch(f, f.Session, func(ctx context.Context) (control.InstallPlan, error) {
		return f.Daemon.PlanInstall(ctx, asked)
	}, func(plan control.InstallPlan, err error) {
		f.planning = false
		if !f.drawn && asked.Way == f.source.Way {
			f.drawQuestions(plan, err == nil)
		}
		if !reflect.DeepEqual(asked, f.request()) {
			f.replan()
			return
		}
		f.plan, f.failure = plan, err
		f.showPlan()
		if f.waiting {
			f.waiting = false
			f.begin()
		}
	})
}

func (f *form) drawQuestions(plan control.InstallPlan, planned bool) {
	parts := slices.Clone(f.about(plan))
	if f.drawn = planned; planned && f.source.Convert == "" {
		if f.name.PlaceHolder = plan.Name; f.name.Text == "" {
			f.name.Text = plan.Name
		}
		parts = append(parts, f.nameField.Container)
		f.questions.Show()
		f.halves.Refresh()
	}
	for _, declared := range plan.Inputs {
		in := f.newInput(declared)
		f.inputs, parts = append(f.inputs, in), append(parts, in.field.Container)
	}
	f.questions.Set(parts...)
}

// showPlan puts each problem beside its field, once the person has been there.
func (f *form) showPlan() {
	fields := map[string]*look.Field{}
	if f.source.Convert == "" {
		fields[""] = f.nameField
	}
	inputs := map[string]*input{}
	for _, in := range f.inputs {
		fields[in.Key], inputs[in.Key] = in.field, in
	}
	var others []string
	messages := map[string]string{}
	for _, problem := range f.plan.Problems {
		_, touched := f.answers[problem.Key]
		switch {
		case fields[problem.Key] == nil:
			others = append(others, problem.Message)
		case problem.Key == "":
			messages[""] = look.Flow(problem.Message, textCells)
		case touched || f.pressed:
			messages[problem.Key] = inputs[problem.Key].explain(problem.Message)
		}
	}
	for key, field := range fields {
		field.SetError(messages[key])
	}
	f.questions.Relayout()
	f.showPreview(others)
	look.Enable(f.failure == nil && f.plan.MissingRuntime == "", f.button)
}

// press plans once more, since a folder or a name may have come or gone.
func (f *form) press() {
	if !f.button.Disabled() {
		f.pressed, f.waiting = true, true
		f.replan()
	}
}

func (f *form) begin() {
	if f.button.Disabled() || f.revealProblem(f.plan.Problems) {
		return
	}
	request := f.request()
	task{
		title:   lang.L("Installing {{.Name}}", named{f.plan.Name}),
		failure: lang.L("{{.Name}} could not be installed", named{f.plan.Name}),
		work: func(ctx context.Context, progress func(string)) (control.Install, error) {
			return f.Daemon.Install(ctx, request, progress)
		},
		done: func(installed control.Install) {
			f.edited = false
			if f.Err() == nil {
				f.Shell.Go(screen.Place{Page: screen.Server, Server: installed.Server})
			}
			f.Shell.Toast(lang.L("Installed {{.Name}}", named{installed.Server}), "", nil)
		},
	}.run(f.Context)
}

// revealProblem scrolls to the first field that has a problem, and reports whether there is any problem.
func (f *form) revealProblem(problems []registry.Problem) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(problems, func(p registry.Problem) bool { return p.Key == key })
	}
	if has("") {
		f.questions.ScrollToOffset(f.nameField.Position())
	} else if i := slices.IndexFunc(f.inputs, func(in *input) bool { return has(in.Key) }); i >= 0 {
		f.questions.ScrollToOffset(f.inputs[i].field.Position())
	}
	return len(problems) > 0
}
