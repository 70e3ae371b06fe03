package small

import (
	"context"
	"errors"
	"strings"

	"github.com/helve/helve"
)

const (
	// A reply rambles when a line of at least shortestRepeat bytes comes for the maxRepeats-th time.
	shortestRepeat = 40
	maxRepeats     = 3
	afterRamble    = "You were repeating yourself. Make one call now, or give the final answer in one sentence."
)

var errRambling = errors.New("the reply is repeating itself")

// unlessRambling ends a reply that has fallen into a loop of prose, which would go on for many minutes.
// What remains is each of its lines once. That is the answer if it says so, and otherwise a paused reply.
func unlessRambling(ctx context.Context, next helve.Model, r helve.Request) (helve.Message, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var watch rambleWatch
	show, retried := r.OnDelta, r.OnRetry
	r.OnDelta = func(b helve.Block) {
		if show != nil {
			show(b)
		}
		if b.Type == helve.TextBlock && watch.loops(b.Text) {
			cancel(errRambling)
		}
	}
	r.OnRetry = func(reason string) {
		watch = rambleWatch{}
		if retried != nil {
			retried(reason)
		}
	}
	reply, err := next.Generate(ctx, r)
	if err != nil && errors.Is(context.Cause(ctx), errRambling) {
		reply, err = helve.Message{Blocks: helve.UserMessage(strings.Join(watch.distinct, "\n")).Blocks}, nil
		if !matches(concludes, reply.Text()) {
			reply.Stop = helve.Paused
		}
	}
	return reply, err
}

type rambleWatch struct {
	line     strings.Builder
	distinct []string
	count    map[string]int
	// inCode says that a call or a code block has begun, whose lines may well repeat.
	inCode bool
}

func (w *rambleWatch) loops(piece string) bool {
	w.inCode = w.inCode || strings.ContainsAny(piece, "{<")
	for part := range strings.Lines(piece) {
		w.line.WriteString(part)
		if !strings.HasSuffix(part, "\n") {
			continue
		}
		line := strings.TrimSpace(w.line.String())
		w.line.Reset()
		w.inCode = w.inCode || strings.HasPrefix(line, "```")
		if w.inCode || line == "" {
			continue
		}
		if w.count == nil {
			w.count = map[string]int{}
		}
		w.count[line]++
		if w.count[line] == 1 {
			w.distinct = append(w.distinct, line)
		}
		if w.count[line] == maxRepeats && len(line) >= shortestRepeat {
			return true
		}
	}
	return false
}
