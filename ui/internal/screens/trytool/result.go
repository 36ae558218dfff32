package trytool

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"image"
	_ "image/gif" // the formats that tools send
	_ "image/jpeg"
	_ "image/png"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/lang"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/tidwall/gjson"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp"

	"perch/ui/internal/look"
	"perch/ui/internal/screen"
)

const (
	maxImages = 12
	maxPixels = 40 << 20
	maxSide   = 1024
)

// result is a call's outcome, made ready off the UI thread.
type result struct {
	failed     bool
	took       time.Duration
	text, json document
	images     []image.Image
}

func readResult(raw []byte, took time.Duration) result {
	root := gjson.ParseBytes(raw)
	r := result{failed: root.Get("isError").Bool(), took: took, json: newDocument(root.Raw)}
	var texts []string
	for _, part := range root.Get("content").Array() {
		kind, note := part.Get("type").Str, ""
		if text := cmp.Or(part.Get("text").Raw, part.Get("resource.text").Raw); text != "" {
			texts = append(texts, gjson.Parse(text).String())
			continue
		}
		if kind == "image" && len(r.images) < maxImages {
			picture, err := readImage(part.Get("data").Str)
			if err == nil {
				r.images = append(r.images, picture)
				continue
			}
			note = ": " + err.Error()
		}
		texts = append(texts, "["+kind+" "+cmp.Or(part.Get("uri").Str, part.Get("resource.uri").Str, part.Get("mimeType").Str)+note+"]")
	}
	r.text = newDocument(strings.Join(texts, "\n\n"))
	return r
}

func readImage(encoded string) (image.Image, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if float64(size.Width)*float64(size.Height) > maxPixels {
		return nil, errors.New(lang.L("too large to show"))
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	side := max(size.Width, size.Height)
	if err != nil || side <= maxSide {
		return picture, err
	}
	small := image.NewRGBA(image.Rect(0, 0, max(1, size.Width*maxSide/side), max(1, size.Height*maxSide/side)))
	draw.BiLinear.Scale(small, small.Bounds(), picture, picture.Bounds(), draw.Src, nil)
	return small, nil
}

func (r result) view(shell screen.Shell) fyne.CanvasObject {
	tabs := container.NewAppTabs()
	textTab := container.NewTabItem(lang.L("Text"), r.text.view())
	if len(r.images) > 0 {
		tabs.Append(container.NewTabItem(lang.L("Image"), gallery(r.images)))
	}
	if r.text.whole != "" {
		tabs.Append(textTab)
	}
	tabs.Append(container.NewTabItem("JSON", r.json.view()))

	heading, icon := look.Line(lang.L("Done")), fyne.Resource(theme.NewSuccessThemedResource(theme.ConfirmIcon()))
	if r.failed {
		heading.Text, heading.Importance = lang.L("The tool reported an error"), widget.DangerImportance
		icon = theme.NewErrorThemedResource(theme.ErrorIcon())
	}
	heading.TextStyle.Bold = true
	copyButton := widget.NewButtonWithIcon(lang.L("Copy"), theme.ContentCopyIcon(), func() {
		chosen := r.json
		if tabs.Selected() == textTab {
			chosen = r.text
		}
		fyne.CurrentApp().Clipboard().SetContent(chosen.whole)
		shell.Toast(lang.L("Result copied"), "", nil)
	})
	took := look.Muted(widget.NewLabel(max(r.took, time.Millisecond).Round(time.Millisecond).String()))
	header := container.NewBorder(nil, nil, widget.NewIcon(icon), container.NewHBox(took, copyButton), heading)
	return look.Card("", container.NewBorder(header, nil, nil, nil, tabs))
}

func gallery(images []image.Image) fyne.CanvasObject {
	grid := container.NewGridWithColumns(min(len(images), 2))
	for _, picture := range images {
		shown := canvas.NewImageFromImage(picture)
		shown.FillMode = canvas.ImageFillContain
		shown.SetMinSize(fyne.NewSquareSize(120))
		grid.Add(shown)
	}
	return container.NewVScroll(grid)
}
