package builtin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/workspace"
)

// A change is a write that has been worked out but not made, so that it can also be shown in a question.
type change struct {
	place         workspace.Place
	exists, stale bool
	before, after []byte
	report        string
}

// load starts a change with what the file holds now.
func (k kit) load(path string) (change, error) {
	place, err := k.workspace.ForWriting(path)
	if err != nil {
		return change{}, err
	}
	file, info, err := place.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return change{place: place}, nil
	} else if err != nil {
		return change{}, err
	}
	defer file.Close()
	if info.IsDir() {
		return change{}, fmt.Errorf("%s is a folder; give the path of a file in it", path)
	}
	if info.Size() > text.MaxFile {
		return change{}, fmt.Errorf("%s is larger than 100 MB; change it with a command", path)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(file)
	before := content.Bytes()
	return change{place: place, exists: true, stale: k.workspace.Seen.Stale(place.Path, before), before: before}, err
}

func (k kit) commit(c change, err error) (helve.Result, error) {
	if err == nil {
		err = c.place.Write(c.after)
	}
	if err != nil {
		return helve.Result{}, err
	}
	if !c.stale { // an edit does not show the model what else has changed
		k.workspace.Seen.Mark(c.place.Path, workspace.FingerprintOf(c.after))
	}
	return helve.Result{Text: c.report + c.brokenJSON(), Diff: c.diff()}, nil
}

// brokenJSON warns if a JSON file was valid and no longer is. One with comments never was, and gets no warning.
func (c change) brokenJSON() string {
	if !strings.HasSuffix(c.place.Name, ".json") || json.Valid(c.after) || !json.Valid(c.before) {
		return ""
	}
	return fmt.Sprintf("\nIt is no longer valid JSON: %v. Mend that next.", json.Unmarshal(c.after, new(any)))
}

func (c change) diff() string {
	return text.Diff("a/"+c.place.Name, "b/"+c.place.Name, c.before, c.after)
}

func writes(path string, plan func() (change, error)) helve.Effects {
	return helve.Effects{Paths: []string{path}, Diff: func() string {
		c, err := plan()
		if err != nil {
			return ""
		}
		return c.diff()
	}}
}
