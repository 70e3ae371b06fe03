package undo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
)

// version is that of the format, which docs/sessions.md describes.
const version = 1

// A path is stored with Go's escapes, because JSON would replace bytes that are not UTF-8.
type path string

func (p path) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(p))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (p *path) UnmarshalText(text []byte) error {
	plain, err := strconv.Unquote(`"` + string(text) + `"`)
	*p = path(plain)
	return err
}

type change struct {
	Path   path  `json:"path"`
	Before state `json:"before,omitzero"`
	After  state `json:"after,omitzero"`
	// Doubt, if set, says why the change may hold the user's work too.
	Doubt string `json:"doubt,omitempty"`
}

func (c change) isFolder() bool {
	return !slices.ContainsFunc([]state{c.Before, c.After}, func(s state) bool { return s.exists() && !s.is(unix.S_IFDIR) })
}

func byPath(a, b change) int { return strings.Compare(string(a.Path), string(b.Path)) }

// A line of a turn's file is its header, the changes of one call, or a new status.
type line struct {
	Version int      `json:"version,omitempty"`
	Session string   `json:"session,omitempty"`
	Changes []change `json:"changes,omitempty"`
	Status  *status  `json:"status,omitempty"`
}

// A status is where an undo or a redo left a turn.
type status struct {
	At     time.Time `json:"at"`
	Undone bool      `json:"undone"`
	// Applied is what undo has changed, and so what redo reverses.
	Applied []change `json:"applied,omitempty"`
	// Partial says that files were left alone, which --force would change.
	Partial bool `json:"partial,omitempty"`
}

// A turn is the changes that one request of the user's led to.
type turn struct {
	file, session string
	changes       []change
	status
}

func newTurnFile(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%d-%d.turn", time.Now().UnixNano(), os.Getpid()))
}

func appendLines(file string, lines ...line) error {
	text := "" // it starts with a newline, so that a torn line costs only itself
	for _, l := range lines {
		encoded, _ := json.Marshal(l)
		text += "\n" + string(encoded)
	}
	return files.AppendPrivate(file, text)
}

func readTurn(file string) (*turn, error) {
	data, err := os.ReadFile(file)
	t := &turn{file: file}
	for text := range bytes.Lines(data) {
		var l line
		if json.Unmarshal(text, &l) != nil {
			continue
		}
		if l.Version > version {
			return nil, fmt.Errorf("%s has format version %d; upgrade helve to use it", file, l.Version)
		}
		if t.session, t.changes = t.session+l.Session, append(t.changes, l.Changes...); l.Status != nil {
			t.status = *l.Status
		}
	}
	return t, err
}

// net folds a series of changes into one for each path that ended up different.
func net(changes []change) []change {
	folded := map[path]change{}
	for _, c := range changes {
		if first, seen := folded[c.Path]; seen {
			if c.Doubt = cmp.Or(first.Doubt, c.Doubt); first.After != c.Before {
				c.Doubt = "it was also changed between two of the agent's steps"
			}
			c.Before = first.Before
		}
		folded[c.Path] = c
	}
	return slices.DeleteFunc(slices.SortedFunc(maps.Values(folded), byPath), func(c change) bool {
		return c.Before == c.After && c.After.Hash != uncovered
	})
}
