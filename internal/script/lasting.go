package script

import (
	"path"
	"slices"
	"strings"

	"github.com/helve/helve/internal/files"
)

// lastingGit maps a git subcommand to a test of whether its words discard what undo has no copy of.
var lastingGit = map[string]func(words []string) bool{
	"clean": func(w []string) bool { return hasFlag(w, "xX") && !hasFlag(w, "n", "--dry-run") },
	"stash": func(w []string) bool { return len(w) > 1 && (w[1] == "drop" || w[1] == "clear") },
	"branch": func(w []string) bool {
		return hasFlag(w, "dDM", "--delete")
	},
	"reflog":     func(w []string) bool { return len(w) > 1 && (w[1] == "expire" || w[1] == "delete") },
	"update-ref": func(w []string) bool { return hasFlag(w, "d") },
	"worktree":   func(w []string) bool { return len(w) > 1 && w[1] == "remove" && hasFlag(w, "f", "--force") },
}

// Lasting says what the script does that undo could not take back, or returns "".
func (s Script) Lasting(workspace string) string {
	for _, c := range s.Commands {
		switch c.Program() {
		case "git":
			if words := gitSubcommand(c.Words); len(words) > 0 && lastingGit[words[0]] != nil && lastingGit[words[0]](words) {
				return "undo cannot bring back what this git " + words[0] + " discards"
			}
		case "rm", "mv", "find":
			if removesRepository(c, workspace) {
				return "undo cannot bring back a .git folder"
			}
		}
	}
	return ""
}

func gitSubcommand(words []string) []string {
	for words = words[1:]; len(words) > 0 && strings.HasPrefix(words[0], "-"); words = words[1:] {
		if len(words) > 1 && slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, words[0]) {
			words = words[1:]
		}
	}
	return words
}

func removesRepository(c Command, workspace string) bool {
	targets := operands(c.Words)
	if c.Program() == "find" {
		deletes := slices.Contains(c.Words, "-delete") || slices.Contains(c.Words, "rm")
		return deletes && !slices.Contains(c.Words, "-prune") && (slices.Contains(targets, ".git") || len(c.Words) <= 3 && files.Exists(c.Path(".git")))
	}
	if c.Program() == "mv" {
		targets = targets[:max(len(targets)-1, 0)]
	}
	for _, target := range targets {
		full := c.Path(target)
		name := path.Base(full)
		matches, _ := path.Match(strings.ReplaceAll(name, "[!", "[^"), ".git")
		inside := strings.Contains(full, "/.git/") && !strings.HasSuffix(full, ".lock")
		// A glob only matches a leading dot that it spells out.
		if inside || matches && name[0] == '.' && (name == ".git" || files.Exists(path.Join(path.Dir(full), ".git"))) {
			return true
		}
		if c.Program() == "rm" && files.Exists(path.Join(full, ".git")) && (files.Within(workspace, full) || files.Within(full, workspace)) {
			return true
		}
	}
	return false
}
