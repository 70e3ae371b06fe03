package small

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/helve/helve"
)

// Model wraps the model. A small model that has given its answer often adds a call out of habit,
// and the result then talks it out of that answer. Such a call is left out.
func (t *Turn) Model(next helve.Model) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		reply, err := next.Generate(ctx, r)
		if err != nil {
			return reply, err
		}
		if report := t.reportBeforeIdleCheck(reply); report != "" {
			reply.Blocks = helve.UserMessage(report).Blocks
		} else if t.hasAnswered(reply) {
			reply.Blocks = slices.DeleteFunc(reply.Blocks, func(b helve.Block) bool { return b.Type == helve.CallBlock })
		}
		return reply, nil
	})
}

// maxChecks is how often in a row a model may check its work and find nothing wrong.
const maxChecks = 2

// reportBeforeIdleCheck returns what a reply says of its work, if it goes on to one check too many, or else "".
func (t *Turn) reportBeforeIdleCheck(reply helve.Message) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	calls := reply.Calls()
	at := regexp.MustCompile(checksAgain).FindStringIndex(reply.Text())
	looks := len(calls) == 1 && (calls[0].Name == "bash" || calls[0].Name == "read_file")
	checking := at != nil && looks && t.acted
	if !checking || t.failed {
		t.checks = 0
	}
	if !checking {
		return ""
	}
	t.checks++
	if t.checks <= maxChecks {
		return ""
	}
	return strings.TrimSpace(reply.Text()[:at[0]])
}

// hasAnswered reports whether a reply's words stand without its call. They must not speak of a next step,
// and the call must repeat the one before it, or follow a question about files that the model has been shown.
func (t *Turn) hasAnswered(reply helve.Message) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	calls, words := reply.Calls(), strings.TrimSpace(reply.Text())
	if len(calls) != 1 || words == "" || reply.Stop != "" || matches(looksAhead, words) {
		return false
	}
	_, builtIn := descriptions[calls[0].Name]
	return builtIn && (t.previous == identity(calls[0]) || t.briefed && !t.failed && isQuestion(t.Task))
}
