package answer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/markup"
)

const (
	// maxAsks is how often in a row a model is asked again.
	maxAsks = 2
	// maxPauses is how many replies in a row may ask to go on without making a call.
	maxPauses = 10
)

const (
	askForAnswer = "Your reply was empty. Go on with the task or, if it is done, give your answer."
	askForCall   = "You wrote a tool call that did not run: %s. Write a new call, or do it another way."
)

// Insist wraps the session of one turn. When the model ends with a reply that is no answer,
// it is told so and asked again. If that does not help, the turn fails.
func Insist(s helve.Session, tools []helve.Tool, notify func(string)) helve.Session {
	return &insisting{Session: s, tools: tools, notify: notify}
}

type insisting struct {
	helve.Session
	tools         []helve.Tool
	notify        func(string)
	asked, pauses int
}

func (i *insisting) Append(ctx context.Context, m helve.Message) error {
	if len(m.Calls()) > 0 {
		i.asked, i.pauses = 0, 0
	} else if m.Stop == helve.Paused {
		i.pauses++
	}
	return i.Session.Append(ctx, m)
}

func (i *insisting) Messages(ctx context.Context) ([]helve.Message, error) {
	messages, err := i.Session.Messages(ctx)
	if err != nil {
		return nil, err
	}
	last := messages[len(messages)-1]
	if i.pauses > maxPauses {
		return nil, fmt.Errorf("there is no answer: %d replies in a row only promised more", i.pauses)
	}
	// A reply that was cut off ends the turn at a limit, and asking again would only meet that limit.
	if !last.IsAnswer() || last.Stop == helve.Cut {
		return messages, nil
	}
	note, fault := i.examine(last)
	if fault == nil {
		i.asked = 0
		return messages, nil
	}
	if i.asked == maxAsks {
		return nil, fmt.Errorf("there is no answer: %w, also when it was asked again %d times", fault, maxAsks)
	}
	i.asked++
	i.notify(fault.Error() + "; asking again")
	ask := helve.Message{Role: helve.User, Blocks: []helve.Block{{Type: helve.NoteBlock, Text: note}}}
	if err := i.Append(ctx, ask); err != nil {
		return nil, err
	}
	return i.Session.Messages(ctx)
}

// examine returns why a reply is no answer, and what to tell the model.
func (i *insisting) examine(reply helve.Message) (note string, fault error) {
	if written := markup.FindCalls(reply.Text(), i.tools); written.Any() {
		return fmt.Sprintf(askForCall, written.Doubt), errors.New("the model wrote a tool call as text that cannot be run")
	}
	empty := strings.TrimSpace(reply.Text()) == ""
	thought := markup.FindCalls(thinkingOf(reply), i.tools)
	// Words after thinking that ends in a call may only announce that call. If the model stands by them, they count.
	announced := thought.Doubt == "" && i.asked == 0
	if thought.Any() && (empty || announced) {
		return fmt.Sprintf(askForCall, "it was inside your thinking"), errors.New("the model left a tool call in its thinking")
	}
	if empty {
		return askForAnswer, errors.New("the model's reply was empty")
	}
	return "", nil
}
