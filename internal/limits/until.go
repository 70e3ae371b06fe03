package limits

import (
	"context"
	"fmt"

	"github.com/helve/helve"
)

const maxRounds = 10

// Until wraps the session of one turn. Whenever the model says that it is done,
// check runs, and a failure goes back to the model. So the turn ends well only if the check passed.
func Until(s helve.Session, command string, check func(context.Context) helve.Result) helve.Session {
	return &until{Session: s, command: command, check: check}
}

type until struct {
	helve.Session
	command string
	check   func(context.Context) helve.Result
	rounds  int
}

func (u *until) Messages(ctx context.Context) ([]helve.Message, error) {
	messages, err := u.Session.Messages(ctx)
	if err != nil || !messages[len(messages)-1].IsAnswer() {
		return messages, err
	}
	result := u.check(ctx)
	if !result.IsError || ctx.Err() != nil {
		return messages, ctx.Err()
	}
	if u.rounds++; u.rounds == maxRounds {
		return nil, fmt.Errorf("%w: %s still fails after %d rounds", helve.ErrStop, u.command, maxRounds)
	}
	if err := u.Append(ctx, Note(fmt.Sprintf("You are not done: this check must pass, and it failed.\n$ %s\n%s", u.command, result.Text))); err != nil {
		return nil, err
	}
	return u.Session.Messages(ctx)
}

// Note returns a message in which helve, not the user, tells the model something.
func Note(text string) helve.Message {
	return helve.Message{Role: helve.User, Blocks: []helve.Block{{Type: helve.NoteBlock, Text: text}}}
}
