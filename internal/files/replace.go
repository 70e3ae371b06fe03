package files

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const tempPrefix = ".helve-write-"

// permissions are the bits of a mode that chmod sets.
const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Replace puts data at name in one step: a crash or a full disk leaves the old
// file whole, and a hard link's twin is never written. The file keeps its
// owner, and its mode unless one is given.
func Replace(root *os.Root, name string, data []byte, mode *fs.FileMode) (err error) {
	dir := filepath.Dir(name)
	if err := root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	old, _ := root.Lstat(name)
	if old != nil && !old.Mode().IsRegular() {
		old = nil
	}
	if mode == nil && old != nil {
		mode = new(old.Mode())
	}
	initial := fs.FileMode(0o666)
	if mode != nil {
		initial = 0o600
	}
	// One name for each target, so that the next write clears what a crash left.
	temp := filepath.Join(dir, tempPrefix+Key(name)[:12])
	if info, err := root.Lstat(temp); err == nil && time.Since(info.ModTime()) > 10*time.Second {
		_ = root.Remove(temp)
	}
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if os.IsExist(err) {
		temp += strings.ToLower(rand.Text()[:8]) // another process is writing the same file
		file, err = root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	}
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = root.Remove(temp)
		}
	}()

	_, err = file.Write(data)
	if old != nil {
		// Only root can give a file away. Others keep the group, if they are in it.
		if owner := old.Sys().(*syscall.Stat_t); file.Chown(int(owner.Uid), int(owner.Gid)) != nil {
			_ = file.Chown(-1, int(owner.Gid))
		}
	}
	if mode != nil {
		err = cmp.Or(err, file.Chmod(*mode&permissions))
	}
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
