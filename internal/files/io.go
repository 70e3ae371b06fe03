package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxText is the size of the largest settings or instructions file.
const maxText = 1 << 20

// ReadText reads a file that a person wrote, as UTF-8 with LF endings and no BOM.
// Anything but a regular file counts as missing.
func ReadText(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	} else if info.Size() > maxText {
		return "", fmt.Errorf("%s is larger than 1 MB; shorten it", path)
	}
	text, err := io.ReadAll(Decoded(file))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

// Decoded reads UTF-8, or what a BOM says.
func Decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// WritePrivate replaces a file of helve's own in one step, so that no reader sees half of it.
func WritePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = cmp.Or(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// AppendPrivate adds a line to a file of helve's own.
func AppendPrivate(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return cmp.Or(err, file.Close())
}

// ErrLocked says that another process holds a file.
var ErrLocked = errors.New("in use")

// OpenLocked opens a file of helve's own, and holds it until it is closed or the process dies.
func OpenLocked(path string, flags int) (*os.File, error) {
	if flags&os.O_CREATE != 0 {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	// Another process may hold it for a moment: one that looks at it, or a child that has not yet executed.
	for range 20 {
		// A file system with no locks gives another error, and is used without them.
		if !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
			return file, nil
		}
		time.Sleep(2 * time.Millisecond)
	}
	_ = file.Close()
	return nil, ErrLocked
}
