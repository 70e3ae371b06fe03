package walk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helve/helve/internal/files"
)

// A rule is one line of a .gitignore.
type rule struct {
	base                       string // the folder that it is relative to, with a final slash
	glob                       string
	anchored, dirOnly, negated bool
}

// rules are in rising order of precedence.
type rules []rule

// gitToGlob bridges the two dialects: git has no braces, and doublestar has no named classes.
var gitToGlob = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`, "[:digit:]", "0-9", "[:alpha:]", "a-zA-Z",
	"[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z", "[:space:]", " \t", "[:xdigit:]", "0-9a-fA-F")

// with adds the rules in file, which speak of the paths below dir.
func (rs rules) with(file, dir string) rules {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() && filepath.Base(file) == ".gitignore" {
		return rs // git does not follow a linked .gitignore either
	}
	text, _ := files.ReadText(file)
	rs = slices.Clip(rs)
	for line := range strings.SplitSeq(text, "\n") {
		if trimmed := strings.TrimRight(line, " "); strings.HasSuffix(trimmed, `\`) && trimmed != line {
			line = trimmed + " "
		} else {
			line = trimmed
		}
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{base: strings.TrimSuffix(dir, "/") + "/"}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.dirOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		if r.glob = gitToGlob.Replace(strings.TrimPrefix(line, "/")); strings.HasSuffix(line, "/**") {
			r.glob += "/*" // what is inside, not the folder itself
		}
		if doublestar.ValidatePattern(r.glob) {
			rs = append(rs, r)
		}
	}
	return rs
}

func (rs rules) ignore(path, name string, isDir bool) bool {
	for _, r := range slices.Backward(rs) {
		subject := name
		if r.anchored {
			subject = path[len(r.base):]
		}
		if (isDir || !r.dirOnly) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}

// inherited returns the rules that reach dir from above. Below a folder that
// they ignore there are none, since whoever starts there wants to see it.
func inherited(dir, project string) rules {
	dirs := files.UpToRepository(dir)
	if top := dirs[len(dirs)-1]; files.Within(project, top) && !files.Exists(filepath.Join(top, ".git")) {
		for ; top != project; dirs = append(dirs, top) {
			top = filepath.Dir(top)
		}
	}
	rs := repositoryRules(dirs[len(dirs)-1])
	for i := len(dirs) - 1; i > 0; i-- {
		rs = rs.with(filepath.Join(dirs[i], ".gitignore"), dirs[i])
		if rs.ignore(dirs[i-1], filepath.Base(dirs[i-1]), true) {
			rs = nil
		}
	}
	return rs
}

func repositoryRules(root string) rules {
	return rules{}.with(filepath.Join(files.XDG("XDG_CONFIG_HOME", ".config"), "git/ignore"), root).
		with(filepath.Join(root, ".git/info/exclude"), root)
}
