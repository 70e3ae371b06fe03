// Package session keeps conversations on disk, as append-only JSONL.
package session

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/text"
)

// version is that of the format, which docs/sessions.md describes.
const version = 1

// A record is one line: the header, a message, or a feature's mark.
type record struct {
	Type string `json:"type"`

	Version   int       `json:"version,omitempty"`
	Workspace string    `json:"workspace,omitempty"`
	Created   time.Time `json:"created,omitzero"`
	Title     string    `json:"title,omitempty"`

	Message *helve.Message  `json:"message,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// A Mark is what a feature stored beside the messages.
type Mark struct {
	Type string
	// At is how many messages came before it.
	At   int
	Data json.RawMessage
}

// A Log is a [helve.Session] that writes everything down as it happens. One process holds it at a time.
type Log struct {
	ID string
	// Marks and Damaged are what was found on opening. Damaged lists lines by number.
	Marks   []Mark
	Damaged []int

	workspace, path string

	mu       sync.Mutex
	messages []helve.Message
	file     *os.File // nil until there is something to write
	midLine  bool
}

func folder(workspace string) string { return files.State("sessions", files.Key(workspace)) }

// New returns an empty session. Its file appears with its first message.
func New(workspace string) *Log {
	id := strings.ToLower(rand.Text()[:12])
	return &Log{ID: id, workspace: workspace, path: filepath.Join(folder(workspace), id+".jsonl")}
}

// Open takes over a stored session.
func Open(s Summary) (*Log, error) {
	file, err := lock(s, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	l, err := Load(s)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	l.file = file
	return l, nil
}

func lock(s Summary, flags int) (*os.File, error) {
	file, err := files.OpenLocked(s.path, flags)
	if errors.Is(err, files.ErrLocked) {
		return nil, fmt.Errorf("session %s is in use by another helve; end that one, or start a new session", s.ID)
	}
	return file, err
}

// Messages returns the whole conversation.
func (l *Log) Messages(context.Context) ([]helve.Message, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.messages), nil
}

// Append stores a message.
func (l *Log) Append(_ context.Context, m helve.Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.write(record{Type: "message", Message: &m}, titleOf(m))
	if err == nil {
		l.messages = append(l.messages, m)
	}
	return err
}

// Mark stores a feature's value, to come back in Marks. A session with no messages has nothing to mark.
func (l *Log) Mark(kind string, value any) error {
	data, err := json.Marshal(value)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil || l.file == nil {
		return err
	}
	return l.write(record{Type: kind, Data: data}, "")
}

func (l *Log) write(r record, title string) (err error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	if l.midLine {
		lines.WriteByte('\n') // so that a torn line costs only itself
	}
	if l.file == nil {
		_ = encoder.Encode(record{Type: "session", Version: version, Workspace: l.workspace, Created: time.Now().UTC().Truncate(time.Second), Title: title})
		l.file, err = files.OpenLocked(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL)
	}
	if err = cmp.Or(err, encoder.Encode(r)); err == nil {
		_, err = l.file.Write(lines.Bytes())
		l.midLine = err != nil
	}
	return explain(err)
}

func titleOf(m helve.Message) string {
	if len(m.Blocks) == 0 {
		return ""
	}
	return strings.Join(strings.Fields(text.Head(m.Blocks[0].Text, 100)), " ")
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the session cannot be saved: %w; free some space, or set XDG_STATE_HOME to a writable folder", err)
}

// Stored reports whether the session has a file.
func (l *Log) Stored() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file != nil
}

// Sync makes what was written survive a power cut.
func (l *Log) Sync() error {
	if !l.Stored() {
		return nil
	}
	return explain(l.file.Sync())
}

// Close lets another process have the session.
func (l *Log) Close() {
	if l.Stored() {
		_ = l.file.Close()
	}
}
