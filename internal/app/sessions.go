package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/compact"
	"github.com/helve/helve/internal/session"
	"github.com/helve/helve/internal/text"
)

// These are the types of mark that features keep in a session.
const (
	viewMark = "view"
	seenMark = "seen"
)

type seenFile struct {
	Path        string `json:"path"`
	Fingerprint string `json:"fingerprint"`
}

// Clear starts a new session.
func (a *App) Clear() { a.use(session.New(a.workspace.Dir)) }

// Resume takes over a stored session.
func (a *App) Resume(s session.Summary) error {
	if s.ID == a.log.ID {
		return nil
	}
	log, err := session.Open(s)
	if err != nil {
		return err
	}
	if len(log.Damaged) > 0 {
		a.Emit.Notify(fmt.Sprintf("session %s: skipped damaged line %s", log.ID, text.List(log.Damaged[:min(len(log.Damaged), 10)])))
	}
	if s.Workspace != "" && s.Workspace != a.workspace.Dir {
		a.Emit.Notify(fmt.Sprintf("session %s began in %s, and goes on in %s", log.ID, s.Workspace, a.workspace.Dir))
	}
	a.use(log)
	return nil
}

func (a *App) use(log *session.Log) {
	if a.log != nil {
		a.log.Close()
	}
	var view compact.View
	seen := map[string]string{}
	for _, mark := range log.Marks {
		var file seenFile
		if mark.Type == viewMark {
			view = compact.View{At: mark.At}
			_ = json.Unmarshal(mark.Data, &view)
		} else if mark.Type == seenMark && json.Unmarshal(mark.Data, &file) == nil {
			seen[file.Path] = file.Fingerprint
		}
	}
	a.log, a.memory = log, nil
	a.inbox.take()
	a.compactor.Restore(view)
	a.compactor.Used.Store(0)
	// A failure to write shows with the result that follows.
	a.workspace.Seen.Reset(seen, func(path, fingerprint string) { _ = log.Mark(seenMark, seenFile{path, fingerprint}) })
}

// SessionID returns the id to resume with, or "" while nothing is stored.
func (a *App) SessionID() string {
	if !a.log.Stored() {
		return ""
	}
	return a.log.ID
}

// Messages returns the conversation so far.
func (a *App) Messages() []helve.Message {
	messages, _ := a.log.Messages(a.background)
	return messages
}

// Compact replaces the conversation with a summary, for the model only.
func (a *App) Compact(ctx context.Context) error {
	if len(a.Messages()) == 0 {
		return errors.New("there is nothing to compact")
	}
	return advise(a.Settings, a.compactor.Compact(ctx, helve.Request{System: a.system, Tools: a.Tools, Messages: a.Messages()}))
}
