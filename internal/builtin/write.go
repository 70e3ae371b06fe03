package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
)

type writeInput struct {
	Path     string `json:"path"`
	Content  string `json:"content"`
	Encoding string `json:"encoding,omitempty"`
}

// takingJSON lets write_file take an object as its content, and writes that as JSON. Some servers parse any string
// that looks like JSON. A list could also be the file's lines, so it is taken only for a JSON file.
func takingJSON(t helve.Tool) helve.Tool {
	asText := func(call helve.Call) helve.Call {
		content := gjson.GetBytes(call.Input, "content")
		listed := content.IsArray() && strings.HasSuffix(strings.ToLower(gjson.GetBytes(call.Input, "path").Str), ".json")
		var indented bytes.Buffer
		if !content.IsObject() && !listed || json.Indent(&indented, []byte(content.Raw), "", "  ") != nil {
			return call
		}
		quoted, _ := json.Marshal(indented.String() + "\n")
		call.Input = slices.Concat(call.Input[:content.Index], quoted, call.Input[content.Index+len(content.Raw):])
		return call
	}
	effects, run := t.Effects, t.Run
	t.Effects = func(call helve.Call) (helve.Effects, error) { return effects(asText(call)) }
	t.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) { return run(ctx, asText(call)) }
	return t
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
