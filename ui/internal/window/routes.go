package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"

	"perch/ui/internal/screen"
	"perch/ui/internal/screens/activity"
	"perch/ui/internal/screens/assistants"
	"perch/ui/internal/screens/catalog"
	"perch/ui/internal/screens/form"
	"perch/ui/internal/screens/importing"
	"perch/ui/internal/screens/install"
	"perch/ui/internal/screens/profiles"
	"perch/ui/internal/screens/server"
	"perch/ui/internal/screens/servers"
	"perch/ui/internal/screens/settings"
	"perch/ui/internal/screens/trytool"
)

// section is an entry of the sidebar, and of the View menu.
type section struct {
	page screen.Page
	name string
	icon fyne.Resource
	key  fyne.KeyName
}

func sections() []section {
	return []section{
		{screen.Servers, lang.L("Servers"), theme.StorageIcon(), fyne.Key1},
		{screen.Assistants, lang.L("Assistants"), theme.ComputerIcon(), fyne.Key2},
		{screen.Profiles, lang.L("Profiles"), theme.ListIcon(), fyne.Key3},
		{screen.Activity, lang.L("Activity"), theme.HistoryIcon(), fyne.Key4},
		{screen.Catalog, lang.L("Catalog"), theme.SearchIcon(), fyne.Key5},
		{screen.Settings, lang.L("Settings"), theme.SettingsIcon(), fyne.KeyComma},
	}
}

// route is how a page is made, and where it belongs.
type route struct {
	build  func(screen.Context, screen.Place) fyne.CanvasObject
	parent screen.Page // where Back leads; a section's is itself
	polls  bool        // so it is closed while the window is hidden
}

var routes = map[screen.Page]route{
	screen.Servers: {parent: screen.Servers, polls: true, build: whole(servers.Screen)},
	screen.Server: {parent: screen.Servers, polls: true, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return server.Screen(c, p.Server, false)
	}},
	screen.ServerLog: {parent: screen.Servers, polls: true, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return server.Screen(c, p.Server, true)
	}},
	screen.TryTool: {parent: screen.Server, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return trytool.Screen(c, p.Server, p.Tool)
	}},
	screen.AddServer:       {parent: screen.Servers, build: whole(form.Add)},
	screen.EditServer:      {parent: screen.Server, build: ofServer(form.Edit)},
	screen.DuplicateServer: {parent: screen.Server, build: ofServer(form.Duplicate)},
	screen.Settings:        {parent: screen.Settings, build: whole(settings.Screen)},

	screen.Assistants: {parent: screen.Assistants, polls: true, build: whole(assistants.Screen)},
	screen.Assistant: {parent: screen.Assistants, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return assistants.Options(c, p.App)
	}},
	screen.OtherApp: {parent: screen.Assistants, build: whole(assistants.Snippets)},
	screen.Import: {parent: screen.Assistants, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return importing.Screen(c, p.App)
	}},
	screen.FirstRun: {parent: screen.Servers, build: whole(importing.FirstRun)},
	screen.Activity: {parent: screen.Activity, polls: true, build: whole(activity.Screen)},
	screen.Profiles: {parent: screen.Profiles, build: whole(profiles.Screen)},
	screen.EditProfile: {parent: screen.Profiles, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return profiles.Editor(c, p.Profile)
	}},

	screen.Catalog: {parent: screen.Catalog, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return catalog.Screen(c, p.Search)
	}},
	screen.InstallEntry: {parent: screen.Catalog, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return install.Entry(c, *p.Entry, p.Search)
	}},
	screen.InstallBundle: {parent: screen.Catalog, build: func(c screen.Context, p screen.Place) fyne.CanvasObject {
		return install.Bundle(c, p.Bundle)
	}},
	screen.ConvertServer: {parent: screen.Server, build: ofServer(install.Convert)},
}

func whole(build func(screen.Context) fyne.CanvasObject) func(screen.Context, screen.Place) fyne.CanvasObject {
	return func(c screen.Context, _ screen.Place) fyne.CanvasObject { return build(c) }
}

func ofServer(build func(screen.Context, string) fyne.CanvasObject) func(screen.Context, screen.Place) fyne.CanvasObject {
	return func(c screen.Context, p screen.Place) fyne.CanvasObject { return build(c, p.Server) }
}

func sectionOf(page screen.Page) screen.Page {
	for routes[page].parent != page {
		page = routes[page].parent
	}
	return page
}
