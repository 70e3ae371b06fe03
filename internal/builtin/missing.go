package builtin

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/workspace"
)

// existing checks a path that a tool wants to search.
func (k kit) existing(path string) (workspace.Place, error) {
	place, err := k.workspace.ForReading(path)
	if err == nil && !files.Exists(place.Path) {
		err = k.missing(place)
	}
	return place, err
}

// missing reports a file that does not exist, with the names nearest to the first part of its path that does not.
func (k kit) missing(place workspace.Place) error {
	absent := place.Path
	for !files.Exists(filepath.Dir(absent)) {
		absent = filepath.Dir(absent)
	}
	entries, _ := os.ReadDir(filepath.Dir(absent))
	wanted := folded(filepath.Base(absent))
	var near []string
	for allowed := 0; allowed <= min(2, len(wanted)/3) && near == nil; allowed++ {
		for _, entry := range entries {
			name := folded(entry.Name())
			if len(near) < 5 && (withinEdits(name, wanted, allowed) || allowed > 0 && stem(name) == stem(wanted)) {
				path := filepath.Join(filepath.Dir(absent), entry.Name())
				if whole := path + place.Path[len(absent):]; files.Exists(whole) {
					path = whole
				}
				near = append(near, k.workspace.Name(path))
			}
		}
	}
	if near == nil {
		near = k.workspace.Elsewhere(place.Path)
	}
	if near == nil {
		folder := k.workspace.Name(filepath.Dir(absent))
		return fmt.Errorf("File not found: %s. read_file lists a folder, such as %q, and write_file creates a file", place.Name, folder)
	}
	return fmt.Errorf("File not found: %s. Did you mean: %s", place.Name, strings.Join(near, ", "))
}

// folded folds case, Unicode form and kinds of space.
func folded(name string) []rune { return []rune(strings.ToLower(norm.NFKC.String(name))) }

func stem(name []rune) string {
	return string(name[:1]) + strings.TrimSuffix(string(name[1:]), filepath.Ext(string(name[1:])))
}

// withinEdits reports whether at most n insertions, deletions or replacements turn a into b.
func withinEdits(a, b []rune, n int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= n
	}
	return n > 0 && (withinEdits(a[1:], b, n-1) || withinEdits(a, b[1:], n-1) || withinEdits(a[1:], b[1:], n-1))
}
