package builtin

import (
	"context"
	"fmt"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
)

type writeInput struct {
	Path     string `json:"path"`
	Content  string `json:"content"`
	Encoding string `json:"encoding,omitempty"`
}

func (k kit) writeEffects(in writeInput) helve.Effects {
	return writes(in.Path, func() (change, error) { return k.planWrite(in) })
}

func (k kit) write(_ context.Context, in writeInput) (helve.Result, error) {
	return k.commit(k.planWrite(in))
}

func (k kit) planWrite(in writeInput) (change, error) {
	c, err := k.load(in.Path)
	if err != nil {
		return c, err
	}
	if strings.HasSuffix(in.Path, "/") {
		return c, fmt.Errorf("%s names a folder; give the file's name too", in.Path)
	}
	if c.stale {
		return c, fmt.Errorf("%s has changed since you last saw it. Read it again before you overwrite it", in.Path)
	}
	c.after, err = text.Rewrite(c.before, in.Content, in.Encoding)
	c.report = fmt.Sprintf("Wrote %d bytes to %s", len(c.after), in.Path)
	return c, err
}
