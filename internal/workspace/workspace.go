// Package workspace decides which paths tools may touch, and opens them so that no link can lead elsewhere.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
)

// Options widen and narrow a workspace.
type Options struct {
	// AddDirs are writable too, and ReadDirs only readable.
	AddDirs, ReadDirs []string
	// Secrets are globs of files that nothing may read.
	Secrets []string
	// KeyNames are the variables that hold model keys.
	KeyNames []string
}

// A Workspace is a project's folder and what else tools may reach.
type Workspace struct {
	// Dir is absolute and holds no links.
	Dir string
	// Seen remembers what the model last saw of each file.
	Seen Seen

	options               Options
	stores, linkedDotenvs func() []string
	git                   gitCache

	mu         sync.Mutex
	areas      []area
	privateTmp string
}

type area struct {
	path     string
	writable bool
}

// Folder resolves a folder that the user named.
func Folder(path string) (string, error) {
	here, _ := os.Getwd()
	dir, err := files.Resolve(files.Absolute(here, path))
	if info, _ := os.Stat(dir); err != nil || info == nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return dir, nil
}

// Open returns the workspace at dir.
func Open(dir string, options Options) (*Workspace, error) {
	w := &Workspace{options: options, stores: sync.OnceValue(credentialStores)}
	for _, path := range append([]string{dir}, options.AddDirs...) {
		folder, err := Folder(path)
		if err != nil {
			return nil, err
		}
		w.areas = append(w.areas, area{folder, true})
	}
	w.Dir = w.areas[0].path
	w.linkedDotenvs = sync.OnceValue(w.dotenvs)
	for _, path := range options.ReadDirs {
		w.AllowReading(path)
	}
	return w, nil
}

// AllowReading lets file tools read a file, or below a folder.
func (w *Workspace) AllowReading(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if a := (area{files.Real(path), false}); !slices.Contains(w.areas, a) {
		w.areas = append(w.areas, a)
	}
}

// ShowTmp lets file tools read, as /tmp, the folder that commands know by that name.
func (w *Workspace) ShowTmp(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.privateTmp = files.Real(dir)
}

// Writable lists the workspace and the folders added to it.
func (w *Workspace) Writable() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var dirs []string
	for _, a := range w.areas {
		if a.writable {
			dirs = append(dirs, a.path)
		}
	}
	return dirs
}

// A Place is a path that has passed the checks.
type Place struct {
	// Path is absolute and holds no links.
	Path string
	// Name is how results spell it: relative if it is in the workspace.
	Name string
	area string
}

// ForReading checks a path that a tool wants to read.
func (w *Workspace) ForReading(path string) (Place, error) { return w.locate(path, false) }

// ForWriting checks a path that a tool wants to write.
func (w *Workspace) ForWriting(path string) (Place, error) { return w.locate(path, true) }

func (w *Workspace) locate(path string, write bool) (Place, error) {
	if path == "" || strings.ContainsRune(path, 0) {
		return Place{}, errors.New(`the path is empty or holds a NUL; give one relative to the workspace, which is "."`)
	}
	spelt := files.Absolute(w.Dir, path)
	resolved, err := files.Resolve(spelt)
	if err != nil {
		return Place{}, err
	}
	place, inside := w.place(resolved, write)
	if !inside && !write {
		place, inside = w.inPrivateTmp(filepath.Clean(spelt))
	}
	if !inside {
		return Place{}, fmt.Errorf("Path escapes workspace: %s\n%s", path, w.wayBack(path))
	}
	if w.IsSecret(place.Path) {
		return Place{}, fmt.Errorf("%s holds secrets, so tools cannot open it. Ask the user for what you need from it", path)
	}
	if write && w.isProtected(filepath.Clean(spelt), place.Path) {
		return Place{}, fmt.Errorf("%s is protected: it decides what runs outside the sandbox. Ask the user to change it", path)
	}
	return place, nil
}

func (w *Workspace) place(path string, write bool) (Place, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range w.areas {
		if files.Within(a.path, path) && (a.writable || !write) {
			return Place{Path: path, Name: w.Name(path), area: a.path}, true
		}
	}
	return Place{}, false
}

func (w *Workspace) inPrivateTmp(path string) (Place, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.privateTmp == "" || !files.Within("/tmp", path) {
		return Place{}, false
	}
	resolved := files.Real(w.privateTmp + strings.TrimPrefix(path, "/tmp"))
	return Place{Path: resolved, Name: path, area: w.privateTmp}, files.Within(w.privateTmp, resolved) && files.Exists(resolved)
}

// Name spells an absolute path relative to the workspace, if it is in there.
func (w *Workspace) Name(path string) string { return files.Name(w.Dir, path) }

// Open opens a regular file or a folder. It never waits, as opening a FIFO would.
func (p Place) Open() (*os.File, fs.FileInfo, error) {
	root, name, err := p.root()
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, p.explain(err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = fmt.Errorf("%s is a FIFO or a device, not a regular file; only a command can use it", p.Name)
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// Write replaces the file's content in one step, and creates its parents.
func (p Place) Write(data []byte) error {
	root, name, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	// A rename would replace the file whatever its mode, and root passes every access check.
	if info, err := root.Stat(name); err == nil && (info.Mode()&0o222 == 0 || unix.Access(p.Path, unix.W_OK) != nil) {
		return fmt.Errorf("%s is read-only; ask the user before you change its mode", p.Name)
	}
	return p.explain(files.Replace(root, name, data, nil))
}

func (p Place) root() (*os.Root, string, error) {
	if info, err := os.Lstat(p.area); err == nil && info.Mode().IsRegular() {
		p.area = filepath.Dir(p.area) // a root must be a folder
	}
	name, _ := filepath.Rel(p.area, p.Path)
	root, err := os.OpenRoot(p.area)
	return root, name, err
}

// explain names the place, and not a system call or a temporary file.
func (p Place) explain(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("%s: %w", p.Name, errno)
	}
	return err
}
