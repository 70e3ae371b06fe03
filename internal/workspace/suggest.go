package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/walk"
)

const (
	maxSuggested = 5
	// maxSearched bounds the search for a suggestion, so that an error is quick in a large project too.
	maxSearched = 20_000
)

var errSearched = errors.New("searched enough")

// Elsewhere lists what a wrong path probably meant: the end of it, as in /path/to/src/a.py, or else its namesakes.
func (w *Workspace) Elsewhere(path string) []string {
	parts := strings.Split(filepath.Clean(path), "/")
	for i := max(1, len(parts)-20); i < len(parts); i++ {
		end := filepath.Join(parts[i:]...)
		if target := filepath.Join(w.Dir, end); filepath.IsLocal(end) && w.suggests(target) {
			return []string{end}
		}
	}
	dir, err := os.Open(w.Dir)
	if err != nil {
		return nil
	}
	defer dir.Close()
	var found []string
	searched := 0
	_ = walk.Walk(dir, w.Dir, w.Dir, func(e walk.Entry) error {
		searched++
		if searched > maxSearched || len(found) == maxSuggested {
			return errSearched
		}
		if e.Ignored {
			return fs.SkipDir
		}
		if strings.EqualFold(filepath.Base(e.Path), parts[len(parts)-1]) && w.suggests(e.Path) {
			found = append(found, w.Name(e.Path))
		}
		return nil
	})
	return found
}

// suggests reports whether a tool could open the path.
func (w *Workspace) suggests(path string) bool {
	target := files.Real(path)
	return files.Exists(target) && files.Within(w.Dir, target) && !w.IsSecret(target)
}

// wayBack tells a model that has left the workspace what to send instead.
func (w *Workspace) wayBack(path string) string {
	if meant := w.Elsewhere(path); meant != nil {
		return "Did you mean: " + strings.Join(meant, ", ")
	}
	return `Give a path relative to the workspace, which is "."; only the user can add another folder.`
}
