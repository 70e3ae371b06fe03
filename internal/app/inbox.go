package app

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/limits"
)

// An inbox holds messages for the model's next step.
type inbox struct {
	mu       sync.Mutex
	messages []helve.Message
}

func (i *inbox) take() []helve.Message {
	i.mu.Lock()
	defer i.mu.Unlock()
	defer func() { i.messages = nil }()
	return i.messages
}

// Send queues a message for the next step of this turn, or for the next turn.
func (a *App) Send(m helve.Message) {
	a.inbox.mu.Lock()
	defer a.inbox.mu.Unlock()
	a.inbox.messages = append(a.inbox.messages, m)
}

// Waiting reports whether words of the user's are queued.
func (a *App) Waiting() bool {
	a.inbox.mu.Lock()
	defer a.inbox.mu.Unlock()
	return slices.ContainsFunc(a.inbox.messages, func(m helve.Message) bool { return m.Text() != "" })
}

// interjections is a session that adds, between steps, what the user has sent and which jobs have ended.
type interjections struct {
	helve.Session
	app *App
}

func (a *App) interjecting(s helve.Session) helve.Session { return interjections{s, a} }

func (i interjections) Messages(ctx context.Context) ([]helve.Message, error) {
	messages, err := i.Session.Messages(ctx)
	if err != nil || ctx.Err() != nil {
		return messages, err
	}
	news := i.app.inbox.take()
	if !messages[len(messages)-1].IsAnswer() { // a job's end is no reason to reopen a turn
		for _, job := range i.app.shell.NewlyEnded() {
			news = append(news, limits.Note(fmt.Sprintf("Background job %d %s. The job tool has its output.", job.ID, job.State)))
		}
	}
	for _, m := range news {
		if err := i.Append(ctx, m); err != nil {
			return nil, err
		}
	}
	return i.Session.Messages(ctx)
}
