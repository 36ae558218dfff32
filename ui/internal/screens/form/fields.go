package form

import (
	"slices"
	"time"

	"fyne.io/fyne/v2/lang"

	"perch/registry"
	"perch/ui/internal/look"
)

// field is one line of the form's table.
type field struct {
	key         string // in the registry, which is how a problem finds its field
	where       placement
	label, hint string
	input       input

	frame  *look.Field
	loaded []string // what the input held before the person changed anything
	kept   bool     // the person chose this value over the file's
}

type placement int

const (
	advanced placement = 1 << iota
	commandOnly
	urlOnly
	half // shares its line with the next field
)

func (f *field) is(p placement) bool { return f.where&p != 0 }
func (f *field) touched() bool       { return f.kept || !slices.Equal(f.input.typed(), f.loaded) }

func (f *field) load(s registry.Server) {
	f.input.load(s)
	f.loaded, f.kept = f.input.typed(), false
}

// table lists the fields in the order in which they are shown. A new key of a server needs one line here.
func (f *form) table() []*field {
	type server = registry.Server
	f.target = f.newTarget()
	f.name = f.text(func(s *server) *string { return &s.Name })
	f.args = f.list(lang.L("Add argument"), func(s *server) *[]string { return &s.Args }).withFolders()
	f.env = f.pairs(lang.L("Add variable"), func(s *server) *map[string]string { return &s.Env })
	f.transport = choice(f, func(s *server) *registry.Type { return &s.Type },
		option[registry.Type]{lang.L("Streamable HTTP (most servers)"), registry.StreamableHTTP},
		option[registry.Type]{lang.L("SSE (older servers)"), registry.SSE})
	f.clientSecret = f.text(func(s *server) *string { return &s.OAuth.ClientSecret })
	mask(f.clientSecret.entry, func() bool { return true })
	revisions := []option[string]{{lang.L("Automatic"), registry.Auto}}
	for _, revision := range registry.Revisions() {
		revisions = append(revisions, option[string]{revision, revision})
	}
	line := func(key string, where placement, label, hint string, in input) *field {
		return &field{key: key, where: where, label: label, hint: hint, input: in}
	}
	noLimit := lang.L("Such as 30s or 2m. 0 means no limit.")

	return []*field{
		line("command", 0, lang.L("Command or URL"), lang.L("Paste the command, the address or the JSON from the server's instructions."), f.target),
		line("name", 0, lang.L("Name"), lang.L("Your AI apps see it in front of each tool's name."), f.name),
		line("args", commandOnly, lang.L("Arguments"), "", f.args),
		line("env", commandOnly, lang.L("Environment variables"), "", f.env),
		line("cwd", commandOnly, lang.L("Working folder"), "", f.folder(func(s *server) *string { return &s.Cwd })),
		line("headers", urlOnly, lang.L("Headers"), lang.L("For a token, add Authorization with the value Bearer, a space and the token."),
			f.pairs(lang.L("Add header"), func(s *server) *map[string]string { return &s.Headers })),

		line("type", advanced|urlOnly, lang.L("Kind of connection"), lang.L("Test tells you if the server needs the other kind."), f.transport),
		line("approve", advanced|half, lang.L("Ask me before a call"), "", choice(f, func(s *server) *registry.Approve { return &s.Approve },
			option[registry.Approve]{lang.L("Never"), registry.ApproveNever}, option[registry.Approve]{lang.L("Unless the tool only reads"), registry.ApproveWrites},
			option[registry.Approve]{lang.L("Always"), registry.ApproveAlways})),
		line("on_change", advanced, lang.L("When a tool changes"), "", choice(f, func(s *server) *registry.OnChange { return &s.OnChange },
			option[registry.OnChange]{lang.L("Tell me"), registry.Notify}, option[registry.OnChange]{lang.L("Withhold it until I accept"), registry.Hold},
			option[registry.OnChange]{lang.L("Trust it"), registry.Trust})),
		line("enabled", advanced|half, lang.L("Switched on"), "", f.yesOrNo(func(s *server) *bool { return &s.Enabled })),
		line("scope", advanced, lang.L("Copies to run"), "", choice(f, func(s *server) *registry.Scope { return &s.Scope },
			option[registry.Scope]{lang.L("One, shared by all apps"), registry.Shared}, option[registry.Scope]{lang.L("One for each app window"), registry.PerClient})),
		line("start", advanced|half, lang.L("When to run"), "", choice(f, func(s *server) *registry.Start { return &s.Start },
			option[registry.Start]{lang.L("All the time"), registry.Always}, option[registry.Start]{lang.L("Only when needed"), registry.OnDemand})),
		line("idle_timeout", advanced, lang.L("Stop when unused for"), lang.L("If it runs only when needed."),
			f.duration(func(s *server) *time.Duration { return &s.IdleTimeout })),
		line("connect_timeout", advanced|half, lang.L("Time allowed to connect"), noLimit, f.duration(func(s *server) *time.Duration { return &s.ConnectTimeout })),
		line("read_timeout", advanced, lang.L("Time allowed to answer"), noLimit, f.duration(func(s *server) *time.Duration { return &s.ReadTimeout })),
		line("write_timeout", advanced|half, lang.L("Time allowed to send"), noLimit, f.duration(func(s *server) *time.Duration { return &s.WriteTimeout })),
		line("retry", advanced, lang.L("Try again after a failure"), "", f.yesOrNo(func(s *server) *bool { return &s.Retry })),
		line("max_retries", advanced|half, lang.L("Quick attempts"), lang.L("After these, Perch tries slowly."), f.count(func(s *server) *int { return &s.MaxRetries })),
		line("retry_delay", advanced, lang.L("Pause before trying again"), lang.L("It doubles each time."), f.duration(func(s *server) *time.Duration { return &s.RetryDelay })),
		line("heartbeat", advanced|half, lang.L("Check that it still answers"), lang.L("Automatic checks servers with a URL."),
			f.yesNoOrAutomatic(func(s *server) **bool { return &s.Heartbeat })),
		line("heartbeat_interval", advanced, lang.L("Time between checks"), "", f.duration(func(s *server) *time.Duration { return &s.HeartbeatInterval })),
		line("protocol", advanced, lang.L("MCP version"), "", choice(f, func(s *server) *string { return &s.Protocol }, revisions...)),
		line("watch", advanced, lang.L("Restart when these files change"), lang.L("For a server that you are writing."),
			f.list(lang.L("Add path"), func(s *server) *[]string { return &s.Watch }).withFolders()),
		line("disabled_tools", advanced, lang.L("Tools to switch off"), lang.L("A name, or a pattern such as write_*."),
			f.list(lang.L("Add tool"), func(s *server) *[]string { return &s.DisabledTools })),

		line("oauth.client_id", advanced|urlOnly, lang.L("Client ID"), lang.L("For signing in, where the server does not let apps register themselves."),
			f.text(func(s *server) *string { return &s.OAuth.ClientID })),
		line("oauth.client_secret", advanced|urlOnly, lang.L("Client secret"), lang.L("Only if you were given one"), f.clientSecret),
		line("oauth.client_metadata_url", advanced|urlOnly, lang.L("Client metadata URL"), lang.L("A page that describes the client, in place of an ID."),
			f.text(func(s *server) *string { return &s.OAuth.ClientMetadataURL })),
		line("oauth.scopes", advanced|urlOnly, lang.L("Scopes to ask for"), lang.L("With none, the server chooses."),
			f.list(lang.L("Add scope"), func(s *server) *[]string { return &s.OAuth.Scopes })),
		line("oauth.redirect_port", advanced|urlOnly, lang.L("Redirect port"), lang.L("Where the browser returns after signing in. 0 means any free port."),
			f.count(func(s *server) *int { return &s.OAuth.RedirectPort })),
	}
}

// field returns the field for a key of the registry, or nil.
func (f *form) field(key string) *field {
	if key == "url" {
		key = "command"
	}
	if i := slices.IndexFunc(f.fields, func(one *field) bool { return one.key == key }); i >= 0 {
		return f.fields[i]
	}
	return nil
}
