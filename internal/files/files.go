// Package files knows where things are: helve's own folders, a repository's root, and what a path really names.
package files

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
)

// Home is the user's home folder.
func Home() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return "/nonexistent"
}

// XDG returns the folder that an XDG variable names, or its default in the home folder.
func XDG(variable, fallback string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(Home(), fallback)
}

// Config returns a path in helve's config folder.
func Config(names ...string) string {
	return filepath.Join(XDG("XDG_CONFIG_HOME", ".config"), "helve", filepath.Join(names...))
}

// State returns a path in helve's state folder.
func State(names ...string) string {
	return filepath.Join(XDG("XDG_STATE_HOME", ".local/state"), "helve", filepath.Join(names...))
}

// Key makes a file name that stands for the parts.
func Key(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// Within reports whether path is dir or lies below it. Both must be clean and absolute.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// Name spells a path relative to dir if it is in there, and leaves it absolute if not.
func Name(dir, path string) string {
	if !Within(dir, path) {
		return path
	}
	return cmp.Or(strings.TrimPrefix(path[len(dir):], "/"), ".")
}

// HoldsHome reports whether dir is the home folder or above it.
func HoldsHome(dir string) bool { return Within(dir, Real(Home())) }

// Exists reports whether there is anything at path, a dangling link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// UpToRepository lists dir and its parents up to the repository's root, or dir alone outside a repository.
func UpToRepository(dir string) []string {
	var dirs []string
	for d := dir; ; d = filepath.Dir(d) {
		if dirs = append(dirs, d); Exists(filepath.Join(d, ".git")) {
			return dirs
		}
		if d == filepath.Dir(d) {
			return dirs[:1]
		}
	}
}

// Absolute expands "~" and joins a relative path to base. It does not clean
// the path, because link/../f and f may be different files.
func Absolute(base, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return Home() + path[1:]
	}
	if filepath.IsAbs(path) {
		return path
	}
	return base + "/" + path
}

// Resolve follows every link in an absolute path. Unlike filepath.EvalSymlinks,
// it also says where a missing file or a dangling link would be.
func Resolve(path string) (string, error) {
	resolved, links := "/", 0
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		if len(next) > 4096 {
			return "", &fs.PathError{Op: "resolve", Path: path[:min(len(path), 80)], Err: syscall.ENAMETOOLONG}
		}
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > 40 {
			return "", &fs.PathError{Op: "resolve", Path: path, Err: syscall.ELOOP}
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = target + "/" + rest
	}
	return resolved, nil
}

// Real is [Resolve] for a path that is only compared: one that cannot be resolved stands for itself.
func Real(path string) string {
	resolved, _ := Resolve(path)
	return cmp.Or(resolved, filepath.Clean(path))
}

// EscapeGlob returns a glob that matches only the path.
func EscapeGlob(path string) string {
	return globEscaper.Replace(path)
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`, `}`, `\}`)
