package small

import (
	"context"
	"errors"

	"github.com/helve/helve"
)

const (
	maxReminders = 2

	nothingDone = "You have changed nothing, because text alone does not do that. " +
		"If the task asks for a change or a command, make the call now. If it is only a question, give your answer again."
	lastFailed = "Your last call failed, so its work is not done. Make a call that works, or say that you could not do it."
	notCalled  = "You described a call but did not make it. If the task is done, give your answer again. " +
		`Otherwise make the call now, in the form {"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}`
)

// Session wraps the session. An answer that speaks of work which the calls do not bear out is sent back.
func (t *Turn) Session(s helve.Session) helve.Session {
	return &doubting{Session: s, turn: t, said: map[string]bool{}}
}

type doubting struct {
	helve.Session
	turn *Turn
	said map[string]bool
}

// Append learns where each reply begins.
func (d *doubting) Append(ctx context.Context, m helve.Message) error {
	if len(m.Calls()) > 0 {
		d.turn.mu.Lock()
		d.turn.failed = false
		d.turn.mu.Unlock()
	}
	return d.Session.Append(ctx, m)
}

func (d *doubting) Messages(ctx context.Context) ([]helve.Message, error) {
	messages, err := d.Session.Messages(ctx)
	if err != nil {
		return nil, err
	}
	last := messages[len(messages)-1]
	if !last.IsAnswer() || last.Stop == helve.Cut {
		return messages, nil
	}
	reminder := d.turn.doubt(last.Text())
	if reminder == "" || d.said[reminder] || len(d.said) == maxReminders {
		if len(d.said) > 0 && d.turn.disproves(last.Text()) {
			return nil, errors.New("the model speaks of a change, but it has changed nothing")
		}
		// A call that would only check finished work is no loss.
		if d.said[notCalled] && matches(namesCall, last.Text()) && !matches(checksAgain, last.Text()) {
			return nil, errors.New("the model keeps describing a call instead of making it")
		}
		return messages, nil
	}
	d.said[reminder] = true
	d.turn.Notify("the model's answer speaks of work that its calls did not do; asking again")
	if err := d.Append(ctx, helve.Message{Role: helve.User, Blocks: []helve.Block{note(reminder)}}); err != nil {
		return nil, err
	}
	return d.Session.Messages(ctx)
}

// doubt returns what to tell a model that gave this answer, or "".
func (t *Turn) doubt(answer string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	speaksOfWork := matches(reportsWork, answer) || matches(plansWork, answer)
	switch {
	case matches(announcesCall, answer):
		return notCalled
	case isQuestion(t.Task) || !speaksOfWork:
		return ""
	case t.failed:
		return lastFailed
	case !t.acted:
		return nothingDone
	}
	return ""
}

// disproves reports whether the answer tells of a change that the task asks for, though no call has changed anything.
func (t *Turn) disproves(answer string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.acted && matches(asksChange, t.Task) && matches(claimsChange, answer) && !matches(denies, answer)
}
