package builtin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/picture"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/workspace"
)

type readInput struct {
	Path     string `json:"path"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"Number of lines"`
	Encoding string `json:"encoding,omitempty" jsonschema:"If not UTF-8, such as gbk"`
}

type unseenKey struct{}

// Unseen marks a read whose result the model does not get, so that the file does not count as seen.
func Unseen(ctx context.Context) context.Context { return context.WithValue(ctx, unseenKey{}, true) }

func readEffects(in readInput) helve.Effects { return reads(in.Path) }

func (k kit) read(ctx context.Context, in readInput) (helve.Result, error) {
	if in.Offset < 0 || in.Limit < 0 {
		return helve.Result{}, errors.New("offset and limit cannot be negative")
	}
	in.Offset = max(in.Offset, 1)
	place, err := k.workspace.ForReading(in.Path)
	if err != nil {
		return helve.Result{}, err
	}
	file, info, err := place.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return helve.Result{}, k.missing(place)
	} else if err != nil {
		return helve.Result{}, err
	}
	defer file.Close()
	if info.IsDir() {
		return listFolder(ctx, file, in)
	}

	var seen workspace.Fingerprint
	content := bufio.NewReaderSize(io.TeeReader(file, &seen), 8<<10)
	head, _ := content.Peek(8000)
	codec, err := text.CodecFor(head, in.Encoding)
	if err != nil {
		return helve.Result{}, err
	}
	var result helve.Result
	switch {
	case picture.Is(head):
		result, err = readImage(content, place.Name)
	case codec.IsBinary(head):
		return helve.Result{Text: fmt.Sprintf("%s is a binary file of %d bytes", place.Name, info.Size())}, nil
	default:
		_, _ = content.Discard(len(codec.BOM))
		result.Text, err = text.Page(ctx, codec.Reader(content), in.Offset, in.Limit)
	}
	if err == nil && ctx.Value(unseenKey{}) == nil {
		k.workspace.Seen.Mark(place.Path, seen.String())
	}
	return result, err
}

func listFolder(ctx context.Context, dir *os.File, in readInput) (helve.Result, error) {
	entries, err := dir.ReadDir(-1)
	if err != nil || len(entries) == 0 {
		return helve.Result{Text: "(the folder is empty)"}, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		if names[i] = entry.Name(); entry.IsDir() {
			names[i] += "/"
		}
	}
	slices.Sort(names)
	page, err := text.Page(ctx, strings.NewReader(strings.ToValidUTF8(strings.Join(names, "\n"), "\ufffd")), in.Offset, in.Limit)
	return helve.Result{Text: page}, err
}

func readImage(r io.Reader, name string) (helve.Result, error) {
	data, err := io.ReadAll(io.LimitReader(r, picture.MaxFile+1))
	if err != nil {
		return helve.Result{}, err
	}
	image, size, err := picture.Block(data)
	if err != nil {
		return helve.Result{}, fmt.Errorf("%s: %w", name, err)
	}
	return helve.Result{Text: fmt.Sprintf("%s is an image of %dx%d pixels", name, size.X, size.Y), Images: []helve.Block{image}}, nil
}
