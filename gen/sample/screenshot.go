package sample

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/testlore/testlore/app/model"
)

// shopPage is what a made-up screenshot shows.
type shopPage struct {
	heading string
	total   string // empty if the page still waits for it
	role    string // in a comparison of screenshots, if it is part of one
}

// painter draws the shop's pages.
type painter struct {
	face   font.Face
	canvas *image.RGBA
}

func newPainter() (*painter, error) {
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 20, DPI: 72})
	return &painter{face: face, canvas: image.NewRGBA(image.Rect(0, 0, 800, 450))}, err
}

func paint(rgb uint32) *image.Uniform {
	return image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff})
}

func (p *painter) box(x, y, width, height int, rgb uint32) {
	draw.Draw(p.canvas, image.Rect(x, y, x+width, y+height), paint(rgb), image.Point{}, draw.Src)
}

func (p *painter) text(x, y int, text string, rgb uint32) {
	drawer := font.Drawer{Dst: p.canvas, Src: paint(rgb), Face: p.face, Dot: fixed.P(x, y)}
	drawer.DrawString(text)
}

func (p *painter) screenshot(page shopPage) ([]byte, error) {
	const white, ink, pale, red = 0xffffff, 0x1f2933, 0xe4e7eb, 0xff0000
	p.box(0, 0, 800, 450, 0xf5f3ee)
	p.box(0, 0, 800, 52, 0x243b53)
	p.text(28, 33, DemoTitle, white)
	p.text(28, 92, page.heading, ink)
	products := []struct {
		name string
		rgb  uint32
	}{{"Kettle", 0xf0b429}, {"Teapot", 0x3ebd93}, {"Mug", 0x5b8def}}
	for i, product := range products {
		x := 28 + i*254
		rgb := product.rgb
		switch {
		case i > 0 && page.role == model.ActualPicture:
			rgb = pale
		case i > 0 && page.role == model.DifferencePicture:
			rgb = red
		case page.role == model.DifferencePicture:
			rgb = pale
		}
		p.box(x, 112, 236, 220, white)
		p.box(x+12, 124, 212, 156, rgb)
		p.text(x+12, 314, product.name+", €16.66", ink)
	}
	p.box(28, 352, 744, 70, white)
	switch {
	case page.total != "":
		p.text(48, 394, "Total after your discount: "+page.total, ink)
	case page.role == "":
		p.text(48, 394, "Loading…", 0x7b8794)
	}
	p.box(632, 366, 124, 42, 0x2b59d0)
	p.text(653, 394, "Continue", white)
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err := encoder.Encode(&out, p.canvas)
	return out.Bytes(), err
}
