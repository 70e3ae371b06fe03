package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/helve/helve/internal/files"
)

// A repository is where git keeps the workspace's history.
type repository struct {
	// entry is the .git folder, or the file that points to one.
	entry string
	// own and common differ in a linked worktree.
	own, common string
}

func (w *Workspace) repository() (repository, bool) {
	dirs := files.UpToRepository(w.Dir)
	entry := filepath.Join(dirs[len(dirs)-1], ".git")
	r := repository{entry, files.Real(entry), files.Real(entry)}
	if target := pointer(entry, "gitdir:"); target != "" {
		r.own, r.common = target, target
		// Anyone who can write the workspace can write such a file, so the other end must point back.
		if filepath.Base(filepath.Dir(target)) == "worktrees" && !files.Within(filepath.Dir(entry), target) &&
			pointer(filepath.Join(target, "gitdir"), "") == files.Real(entry) {
			r.common = filepath.Dir(filepath.Dir(target))
		} else if config, _ := files.ReadText(filepath.Join(target, "config")); !files.Within(filepath.Dir(entry), target) && !pointsBack(config, target, entry) {
			return r, false
		}
	} else if !files.Within(filepath.Dir(entry), r.own) {
		return r, false
	}
	return r, files.Exists(filepath.Join(r.common, "HEAD"))
}

// pointsBack reports whether a submodule's config names the folder of entry as its work tree.
func pointsBack(config, gitDir, entry string) bool {
	_, rest, _ := strings.Cut(config, "worktree = ")
	tree, _, _ := strings.Cut(rest, "\n")
	return tree != "" && files.Real(files.Absolute(gitDir, tree)) == filepath.Dir(entry)
}

// pointer reads a file of git's that holds one path.
func pointer(file, prefix string) string {
	text, err := files.ReadText(file)
	target, ok := strings.CutPrefix(text, prefix)
	if err != nil || !ok {
		return ""
	}
	return files.Real(files.Absolute(filepath.Dir(file), strings.TrimSpace(target)))
}

// gitControls lists the paths, existing or not, through which git could be made to run a program.
func (w *Workspace) gitControls(r repository) []string {
	var paths []string
	if r.entry != r.own {
		paths = append(paths, r.entry)
	}
	for dirs := []string{r.common}; len(dirs) > 0; dirs = dirs[1:] {
		dir := dirs[0]
		if files.Exists(filepath.Join(dir, "HEAD")) {
			for _, name := range []string{"config", "hooks", "commondir", "config.worktree"} {
				paths = append(paths, filepath.Join(dir, name))
			}
			dirs = append(append(dirs, subfolders(filepath.Join(dir, "modules"))...), subfolders(filepath.Join(dir, "worktrees"))...)
		} else {
			dirs = append(dirs, subfolders(dir)...) // a submodule's name may hold slashes
		}
	}
	config := filepath.Join(r.common, "config")
	// Asking git costs a process, which most repositories can be spared.
	if text, _ := files.ReadText(config); strings.Contains(strings.ToLower(text), "hookspath") || strings.Contains(text, "[include") || userSetsHooks() {
		if hooks, ok := w.askGit(config, "config", "--type=path", "core.hooksPath"); ok {
			paths = append(paths, files.Real(files.Absolute(filepath.Dir(r.entry), strings.TrimSpace(hooks))))
		}
	}
	return paths
}

func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}

// gitCache keeps git's answers until the file that they depend on changes.
type gitCache struct {
	mu      sync.Mutex
	answers map[string]gitAnswer
}

type gitAnswer struct {
	stamp, output string
	ok            bool
}

func userSetsHooks() bool {
	text, _ := files.ReadText(filepath.Join(files.Home(), ".gitconfig"))
	return strings.Contains(strings.ToLower(text), "hookspath")
}

func (w *Workspace) askGit(dependsOn string, args ...string) (output string, ok bool) {
	w.git.mu.Lock()
	defer w.git.mu.Unlock()
	info, err := os.Stat(dependsOn)
	if err != nil {
		return "", false
	}
	key, stamp := strings.Join(args, "\x00"), fmt.Sprint(info.ModTime(), info.Size())
	if answer := w.git.answers[key]; answer.stamp == stamp {
		return answer.output, answer.ok
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// This runs outside the sandbox, so nothing in the repository's config may start a program.
	git := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "safe.directory=*", "--literal-pathspecs"}, args...)...)
	git.Dir, git.Env = w.Dir, []string{"HOME=" + files.Home(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
	out, err := git.Output()
	if w.git.answers == nil {
		w.git.answers = map[string]gitAnswer{}
	}
	w.git.answers[key] = gitAnswer{stamp, string(out), err == nil}
	return string(out), err == nil
}
