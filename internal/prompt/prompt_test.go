package prompt

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/helve/helve/internal/testenv"
)

func TestInstructionsRunFromTheRootDownAndStayInTheProject(t *testing.T) {
	dir := Isolate(t)
	Write(t, dir, ".git/HEAD", "", "AGENTS.md", "\ufefffirst\r\nrule", "a/CLAUDE.md", "second \xd6\xd0", "a/b/keep", "", "../private/SKILL.md", "private")
	Must(t, os.Symlink("../../../private/SKILL.md", filepath.Join(dir, "a/b/AGENTS.md")))
	Must(t, os.MkdirAll(filepath.Join(dir, ".claude/skills"), 0o755))
	Must(t, os.Symlink("../../../private", filepath.Join(dir, ".claude/skills/out")))

	var notices string
	notify := func(notice string) { notices += notice + "\n" }
	workspace := filepath.Join(dir, "a/b")
	system := Project(Facts{Dirs: []string{workspace}, Skills: Skills(workspace, notify), IsSecret: func(string) bool { return false }}, notify)
	_, afterFirst, _ := strings.Cut(system, ":\nfirst\nrule")
	Contains(t, afterFirst, "second")
	Contains(t, system, "!private")
	Contains(t, notices, "CLAUDE.md is not UTF-8", "a/b/AGENTS.md is a link", "link out of the project")
}
