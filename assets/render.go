//go:build ignore

// Render draws the PNG icons from their SVG sources. Trays do not take SVG.
package main

import (
	"bytes"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
)

func main() {
	render("app", 512, "bird")
	render("tray-well", 64, "bird")
	render("tray-starting", 64, "bird", "starting")
	render("tray-attention", 64, "bird", "attention")
	render("tray-down", 64, "down")
}

func render(name string, size int, layers ...string) {
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	for _, layer := range layers {
		drawing, err := oksvg.ReadIcon("icons/"+layer+".svg", oksvg.StrictErrorMode)
		check(err)
		drawing.SetTarget(0, 0, float64(size), float64(size))
		for i := range drawing.SVGPaths {
			drawing.SVGPaths[i].LineWidth *= float64(size) / drawing.ViewBox.W // SetTarget leaves strokes as they are
		}
		drawing.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, picture, picture.Bounds())), 1)
	}
	var file bytes.Buffer
	check(png.Encode(&file, picture))
	check(os.WriteFile("icons/"+name+".png", file.Bytes(), 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
