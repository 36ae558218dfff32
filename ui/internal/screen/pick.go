package screen

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/storage"
)

// PickFolder lets the person choose a folder.
func (c Context) PickFolder(chosen func(path string)) {
	c.showPicker(dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if err != nil {
			c.Shell.Fail(lang.L("The folder could not be opened"), err)
		} else if folder != nil {
			chosen(folder.Path())
		}
	}, c.Window))
}

// PickFile lets the person choose a file. With a nil filter, every file is shown.
func (c Context) PickFile(filter storage.FileFilter, chosen func(path string)) {
	picker := dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if err != nil {
			c.Shell.Fail(lang.L("The file could not be opened"), err)
		} else if file != nil {
			_ = file.Close() // only its path is wanted
			chosen(file.URI().Path())
		}
	}, c.Window)
	picker.SetFilter(filter)
	c.showPicker(picker)
}

func (c Context) showPicker(picker *dialog.FileDialog) {
	picker.Show()
	picker.Resize(c.Window.Canvas().Size().SubtractWidthHeight(64, 64))
}
