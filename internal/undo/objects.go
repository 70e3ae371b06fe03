package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/golang/snappy"
	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
)

// A state is what a path held. The zero value is nothing.
type state struct {
	// Mode is st_mode: the type and the permissions.
	Mode uint32 `json:"mode,omitempty"`
	// Hash names the object with a file's content or a link's target, or is one of the words below.
	Hash string `json:"hash,omitempty"`
}

const (
	uncovered = "uncovered" // too large, unreadable, or not a file, link or folder
	ignored   = "ignored"   // only in snapshots
)

func (s state) exists() bool        { return s.Mode != 0 }
func (s state) is(kind uint32) bool { return s.Mode&unix.S_IFMT == kind }
func (s state) hasObject() bool     { return len(s.Hash) == 2*sha256.Size }

// objects is the content-addressed store that all workspaces share.
type objects struct{ written atomic.Int64 }

func objectPath(hash string) string { return files.State("undo", "objects", hash[:2], hash[2:]) }

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (o *objects) put(data []byte) (string, error) {
	hash, now := hashOf(data), time.Now()
	// A fresh time keeps the object from a sweep until something refers to it.
	if os.Chtimes(objectPath(hash), now, now) == nil {
		if info, err := os.Stat(objectPath(hash)); err == nil && info.Size() > 0 {
			return hash, nil
		}
	}
	packed := snappy.Encode(nil, data)
	o.written.Add(diskSize(int64(len(packed))))
	return hash, files.WritePrivate(objectPath(hash), packed)
}

func diskSize(size int64) int64 { return (size + 4095) &^ 4095 }

// content returns what a state's object holds, and nothing if it has none.
func (s state) content() ([]byte, error) {
	if !s.hasObject() {
		return nil, nil
	}
	packed, err := os.ReadFile(objectPath(s.Hash))
	if err != nil {
		return nil, errors.New("its saved copy is gone")
	}
	if data, err := snappy.Decode(nil, packed); err == nil && hashOf(data) == s.Hash {
		return data, nil
	}
	return nil, errors.New("its saved copy is damaged")
}

// capture saves what is at path, unless that is larger than limit. Only a failure of the store is an error.
func (o *objects) capture(path string, limit int64) (state, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return state{}, nil
	} else if err != nil {
		return state{Mode: unix.S_IFREG, Hash: uncovered}, nil
	}
	s := state{Mode: uint32(stat.Mode)} //nolint:unconvert // it is narrower on macOS
	var data []byte
	err := errors.ErrUnsupported
	switch {
	case s.is(unix.S_IFDIR):
		return s, nil
	case s.is(unix.S_IFLNK):
		var target string
		target, err = os.Readlink(path)
		data, s.Mode = []byte(target), unix.S_IFLNK
	case s.is(unix.S_IFREG) && stat.Size <= limit:
		data, err = readFile(path, stat.Size)
	}
	if err != nil {
		return state{s.Mode, uncovered}, nil
	}
	if s.Hash, err = o.put(data); err != nil {
		return s, fmt.Errorf("cannot save a copy of %s: %w", path, err)
	}
	return s, nil
}

func readFile(path string, size int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it has shrunk
	}
	return data[:n], err
}
