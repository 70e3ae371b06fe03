package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/helve/helve/internal/files"
)

// A Summary is a stored session as a list shows it.
type Summary struct {
	ID, Workspace, Title string
	Updated              time.Time

	path string
}

// List returns the sessions of a workspace, or of all if that is empty, the latest first.
func List(workspace string) []Summary {
	list := stored(workspace, "")
	for i := range list {
		list[i].readHeader()
	}
	return list
}

func stored(workspace, prefix string) []Summary {
	dirs := []string{folder(workspace)}
	if workspace == "" {
		dirs, _ = filepath.Glob(files.EscapeGlob(files.State("sessions")) + "/*")
	}
	var list []Summary
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if id, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok && strings.HasPrefix(id, prefix) {
				if info, err := entry.Info(); err == nil {
					list = append(list, Summary{ID: id, Updated: info.ModTime(), path: filepath.Join(dir, entry.Name())})
				}
			}
		}
	}
	slices.SortFunc(list, func(a, b Summary) int { return b.Updated.Compare(a.Updated) })
	return list
}

func (s *Summary) readHeader() {
	file, err := os.Open(s.path)
	if err != nil {
		return
	}
	defer file.Close()
	head := make([]byte, 6<<10)
	n, _ := file.Read(head)
	s.Workspace, s.Title = gjson.GetBytes(head[:n], "workspace").Str, gjson.GetBytes(head[:n], "title").Str
}

// Latest returns the workspace's latest session.
func Latest(workspace string) (Summary, error) {
	list := stored(workspace, "")
	if len(list) == 0 {
		return Summary{}, errors.New("this workspace has no session to continue; leave out -c to start one")
	}
	list[0].readHeader()
	return list[0], nil
}

// Find returns the one session whose id starts with prefix.
func Find(prefix string) (Summary, error) {
	list := stored("", strings.ToLower(prefix))
	if len(list) == 0 || prefix == "" {
		return Summary{}, fmt.Errorf("no session's id starts with %q; `helve sessions` lists them", prefix)
	}
	if len(list) > 1 {
		return Summary{}, fmt.Errorf("%d sessions' ids start with %q, such as %s and %s; give more of it", len(list), prefix, list[0].ID, list[1].ID)
	}
	list[0].readHeader()
	return list[0], nil
}

// Remove deletes a session that is not in use.
func Remove(s Summary) error {
	file, err := lock(s, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	return os.Remove(s.path)
}
