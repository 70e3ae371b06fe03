// Package picture makes images fit for a model.
package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	_ "image/gif" // registers the format
	"image/jpeg"
	"image/png"
	"net/http"
	"slices"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the format

	"github.com/helve/helve"
)

const (
	// MaxFile is the size of the largest image that is opened.
	MaxFile   = 50 << 20
	maxPixels = 50_000_000
	// These are the APIs' limits: 2000 pixels a side, and 5 MB in base64.
	maxSide  = 2000
	maxBytes = 5_000_000 * 3 / 4
)

// Is reports whether a file that starts with head is an image of a kind that models read.
func Is(head []byte) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, http.DetectContentType(head))
}

// Block returns the image within the APIs' limits, and its original size. It
// decodes all of it, because one broken image would fail every later request.
func Block(data []byte) (helve.Block, image.Point, error) {
	data = withoutDamagedExtras(data)
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	size := image.Pt(config.Width, config.Height)
	if len(data) > MaxFile || int64(size.X)*int64(size.Y) > maxPixels {
		return helve.Block{}, size, fmt.Errorf("the image is too large (%dx%d); the limits are 50 megapixels and 50 MB", size.X, size.Y)
	}
	var decoded image.Image
	if err == nil {
		decoded, _, err = image.Decode(bytes.NewReader(data))
	}
	if err == nil && decoded.Bounds().Empty() {
		err = image.ErrFormat
	}
	if err != nil {
		return helve.Block{}, size, fmt.Errorf("the image is broken: %w", err)
	}
	if max(size.X, size.Y) > maxSide || len(data) > maxBytes {
		data, format = shrink(decoded, format)
	}
	return helve.Block{Type: helve.ImageBlock, Name: "image/" + format, Data: base64.StdEncoding.EncodeToString(data)}, size, nil
}

// withoutDamagedExtras drops a PNG's optional chunks whose checksum is wrong. Viewers
// ignore them, so such files are about, but a strict decoder refuses the whole image.
func withoutDamagedExtras(data []byte) []byte {
	const signature, framing = "\x89PNG\r\n\x1a\n", 12
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	kept := []byte(signature)
	for len(rest) >= framing && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-framing) {
		end := framing + int(binary.BigEndian.Uint32(rest))
		if optional := rest[4] >= 'a'; !optional || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(kept, rest...)
}

func shrink(source image.Image, format string) ([]byte, string) {
	size := source.Bounds().Size()
	longest := max(size.X, size.Y)
	for side := min(longest, maxSide); ; side = side * 3 / 4 {
		scaled := image.NewRGBA(image.Rect(0, 0, max(size.X*side/longest, 1), max(size.Y*side/longest, 1)))
		draw.Draw(scaled, scaled.Bounds(), image.White, image.Point{}, draw.Src) // JPEG has no transparency
		draw.ApproxBiLinear.Scale(scaled, scaled.Bounds(), source, source.Bounds(), draw.Over, nil)
		var encoded bytes.Buffer
		// PNG keeps the text of a screenshot sharp.
		if format != "jpeg" && png.Encode(&encoded, scaled) == nil && encoded.Len() <= maxBytes {
			return encoded.Bytes(), "png"
		}
		if encoded.Reset(); jpeg.Encode(&encoded, scaled, &jpeg.Options{Quality: 85}) == nil && encoded.Len() <= maxBytes {
			return encoded.Bytes(), "jpeg"
		}
	}
}
