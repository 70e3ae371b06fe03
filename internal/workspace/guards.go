package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helve/helve/internal/dotenv"
	"github.com/helve/helve/internal/files"
)

// projectConfig names what configures helve from inside a project.
var projectConfig = []string{".helve", ".mcp.json"}

// isProtected reports whether a file tool must not write a path, as spelt or as resolved.
func (w *Workspace) isProtected(spelt, resolved string) bool {
	for _, path := range []string{spelt, resolved} {
		for name := range strings.SplitSeq(strings.ToLower(w.Name(path)), "/") {
			if name == ".git" || slices.Contains(projectConfig, name) {
				return true
			}
		}
	}
	var controls []string
	if r, ok := w.repository(); ok {
		controls = w.gitControls(r)
	}
	for _, name := range projectConfig {
		controls = append(controls, filepath.Join(w.Dir, name))
	}
	return slices.ContainsFunc(controls, func(control string) bool { return withinFold(files.Real(control), resolved) })
}

// Guards are what a sandbox must enforce in and around the workspace at this moment.
type Guards struct {
	// GitDir is the repository's git folder, which commands may write, if there is one.
	GitDir string
	// Frozen paths must not change, and Absent ones must not appear.
	Frozen, Absent []string
	// Hidden paths must not be readable.
	Hidden []string
	// Filtered files must read as [Workspace.WithoutKeys] returns them.
	Filtered []string
	// Exposed files hold secrets, but git tracks them and would commit a mask.
	Exposed []string
}

// Guards looks afresh, because files come and go between commands.
func (w *Workspace) Guards() Guards {
	var g Guards
	r, inRepository := w.repository()
	git := func(args ...string) string {
		if !inRepository {
			return ""
		}
		output, _ := w.askGit(filepath.Join(r.own, "index"), args...)
		return output
	}
	if inRepository {
		g.GitDir = r.common
		for _, path := range w.gitControls(r) {
			// The main git folder never has a commondir of its own, so one that is there was planted.
			if target := files.Real(path); files.Exists(target) && path != filepath.Join(r.common, "commondir") {
				g.Frozen = append(g.Frozen, path, target) // a link must not be swapped either
			} else if files.Within(r.common, path) {
				g.Absent = append(g.Absent, path)
			}
		}
	}
	for _, name := range projectConfig {
		// What git tracks must follow a checkout. Trust guards it instead.
		if path := files.Real(filepath.Join(w.Dir, name)); files.Exists(path) && git("ls-files", "--", name) == "" {
			g.Frozen = append(g.Frozen, path)
		}
	}

	g.Hidden = slices.DeleteFunc(slices.Clone(w.stores()), func(path string) bool { return !files.Exists(path) })
	for _, path := range w.secretFiles() {
		if git("ls-files", "--", path) == "" {
			g.Hidden = append(g.Hidden, path)
		} else {
			g.Exposed = append(g.Exposed, path)
		}
	}
	for _, path := range w.dotenvs() {
		if !w.holdsKey(path) || slices.Contains(g.Hidden, path) {
			continue
		}
		relative, _ := filepath.Rel(w.Dir, path)
		if staged := git("cat-file", "blob", ":./"+relative); dotenv.Without(staged, w.options.KeyNames) != staged {
			g.Exposed = append(g.Exposed, path)
		} else {
			g.Filtered = append(g.Filtered, path)
		}
	}
	return g
}

func (w *Workspace) secretFiles() []string {
	var paths []string
	for _, glob := range w.options.Secrets {
		matches, _ := doublestar.FilepathGlob(strings.TrimSuffix(w.absoluteGlob(glob), "/**"), doublestar.WithNoFollow())
		for _, match := range matches {
			if _, err := os.Stat(match); err == nil {
				paths = append(paths, files.Real(match))
			}
		}
	}
	return paths
}
