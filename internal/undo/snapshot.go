package undo

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/helve/helve/internal/files"
)

const snapshotHeader = "helve snapshot 1\n"

// A stamp tells cheaply whether a file may have changed.
type stamp struct{ size, mtime, ctime, inode int64 }

type entry struct {
	state
	stamp
	pass int // the scan that last met it
}

// A snapshot maps each path, relative if it is in the workspace, to what was there.
type snapshot map[string]*entry

func (s snapshot) save(path string) error {
	data := append(make([]byte, 0, 180*len(s)), snapshotHeader...)
	for name, e := range s {
		data = strconv.AppendUint(data, uint64(e.Mode), 8)
		for _, number := range [...]int64{e.size, e.mtime, e.ctime, e.inode} {
			data = strconv.AppendInt(append(data, ' '), number, 10)
		}
		data = append(append(append(data, ' '), e.Hash...), ' ')
		data = append(append(data, name...), 0)
	}
	return files.WritePrivate(path, data)
}

func loadSnapshot(path string) (snapshot, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return snapshot{}, err
	}
	body, ok := bytes.CutPrefix(data, []byte(snapshotHeader))
	damaged := fmt.Errorf("%s is damaged, or from a newer helve", path)
	if !ok {
		return snapshot{}, damaged
	}
	s := make(snapshot, len(body)/150)
	for record := range strings.SplitAfterSeq(string(body), "\x00") {
		if record == "" {
			break
		}
		fields := strings.SplitN(record, " ", 7)
		if len(fields) < 7 || !strings.HasSuffix(record, "\x00") {
			return snapshot{}, damaged
		}
		mode, _ := strconv.ParseUint(fields[0], 8, 32)
		e := &entry{state: state{uint32(mode), fields[5]}}
		for i, number := range [...]*int64{&e.size, &e.mtime, &e.ctime, &e.inode} {
			*number, _ = strconv.ParseInt(fields[i+1], 10, 64)
		}
		s[strings.TrimSuffix(fields[6], "\x00")] = e
	}
	return s, nil
}
