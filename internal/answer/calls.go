// Package answer makes sure that a turn ends in an answer: not in silence, and not in a call written as text.
package answer

import (
	"context"
	"slices"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/markup"
	"github.com/helve/helve/internal/wire"
)

// ReadCalls wraps a model. Calls that it writes as text, or at the end of its thinking, become real
// ones if they are beyond doubt. They then pass through the same middleware as any other.
func ReadCalls(next helve.Model) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		screen := newScreen(r)
		r.OnDelta, r.OnRetry = screen.delta, screen.retry
		reply, err := next.Generate(ctx, r)
		if err != nil {
			return reply, err
		}
		if len(reply.Calls()) == 0 {
			reply = withCalls(reply, r.Tools)
		}
		screen.finish(reply.Text())
		return reply, nil
	})
}

func withCalls(reply helve.Message, tools []helve.Tool) helve.Message {
	found := markup.FindCalls(reply.Text(), tools)
	cutOff := reply.Stop == helve.Cut && found.Unfinished && len(found.Calls) > 0
	usable := found.Doubt == "" || cutOff // The loop never runs a call that was cut off.
	if strings.TrimSpace(reply.Text()) == "" {
		// A model may weigh several calls as it thinks, so only those with which it ends are meant.
		found = markup.FindCalls(thinkingOf(reply), tools)
		found.Prose = ""
		usable = found.Doubt == "" && !found.Interleaved && reply.Stop != helve.Cut
	}
	if !usable || len(found.Calls) == 0 {
		return reply
	}
	reply.Blocks = slices.DeleteFunc(slices.Clone(reply.Blocks), func(b helve.Block) bool { return b.Type == helve.TextBlock })
	if found.Prose != "" {
		reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.TextBlock, Text: found.Prose})
	}
	wire.MendCalls(found.Calls, tools)
	reply.Blocks = append(reply.Blocks, found.Calls...)
	return reply
}

func thinkingOf(reply helve.Message) string {
	var thoughts []string
	for _, b := range reply.Blocks {
		if b.Type == helve.ThinkingBlock {
			thoughts = append(thoughts, b.Text)
		}
	}
	return strings.Join(thoughts, "\n")
}

// A screen keeps a call's markup out of the text that is shown as it streams.
type screen struct {
	onDelta func(helve.Block)
	onRetry func(string)
	quiet   markup.Quiet
}

func newScreen(r helve.Request) *screen {
	s := &screen{onDelta: r.OnDelta, onRetry: r.OnRetry}
	if s.onDelta == nil {
		s.onDelta = func(helve.Block) {}
	}
	s.quiet.Emit = s.show
	return s
}

func (s *screen) show(text string) { s.onDelta(helve.Block{Type: helve.TextBlock, Text: text}) }

func (s *screen) delta(b helve.Block) {
	if b.Type == helve.TextBlock {
		s.quiet.Write(b.Text)
	} else {
		s.onDelta(b)
	}
}

func (s *screen) retry(reason string) {
	s.quiet = markup.Quiet{Emit: s.show}
	if s.onRetry != nil {
		s.onRetry(reason)
	}
}

// finish shows what was held back, if it turned out to be part of the reply's text.
func (s *screen) finish(text string) {
	if held := s.quiet.Held(text); held != "" {
		s.show(held)
	}
}
