package wire

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/history"
)

const (
	maxTries = 6
	maxWait  = time.Minute
)

// FirstWait is the pause before the second try; it doubles each time. Tests shorten it.
var FirstWait = 500 * time.Millisecond

// Habits are what an endpoint has shown about itself by refusing requests.
type Habits struct {
	history.Options
	dropped []string
}

// Sends reports whether the endpoint still gets an optional field.
func (h Habits) Sends(field string) bool { return !slices.Contains(h.dropped, field) }

// An Optional field is left out once a refusal names it, by any of its words.
type Optional struct {
	Field string
	Words []string
}

// A Retrier is the one retry layer. It waits out passing failures, and adapts to refusals that name their cause.
type Retrier struct {
	Optional []Optional

	mu       sync.Mutex
	habits   Habits
	answered bool
}

// Do calls attempt until it succeeds or cannot. The request that attempt gets has an OnDelta.
func (r *Retrier) Do(ctx context.Context, request helve.Request, attempt func(context.Context, helve.Request, Habits) (helve.Message, error)) (helve.Message, error) {
	if request.OnDelta == nil {
		request.OnDelta = func(helve.Block) {}
	}
	if request.OnRetry == nil {
		request.OnRetry = func(string) {}
	}
	r.mu.Lock()
	habits, answered := r.habits, r.answered
	r.mu.Unlock()
	resets := habits.Resets

	for try := 1; ; {
		reply, err := attempt(ctx, request, habits)
		if err == nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.habits, r.answered = habits, true // only a success proves that a change helped
			return withDistinctIDs(reply), nil
		}
		if ctx.Err() != nil {
			return helve.Message{}, ctx.Err()
		}
		if change := r.adapt(&habits, request, err, habits.Resets == resets); change != "" {
			request.OnRetry(fmt.Sprintf("%v; trying again %s", err, change))
			continue
		}
		wait, passing := pause(err, try)
		if !passing || try == maxTries || try > 1 && !answered && unreachable(err) {
			return reply, err
		}
		if wait > maxWait {
			return reply, fmt.Errorf("%w (it asks for a wait of %s)", err, wait.Round(time.Second))
		}
		try++
		request.OnRetry(fmt.Sprintf("%v; retrying in %s (try %d of %d)", err, wait.Round(100*time.Millisecond), try, maxTries))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return helve.Message{}, ctx.Err()
		}
	}
}

// adapt changes the habits if err names something that the request can do without, and says how.
func (r *Retrier) adapt(h *Habits, request helve.Request, err error, mayReset bool) string {
	e, ok := errors.AsType[*Error](err)
	if _, overflow := Overflow(err); !ok || overflow {
		return ""
	}
	// Local servers and gateways refuse images with all sorts of statuses.
	if !h.NoImages && e.Status != http.StatusTooManyRequests && e.Mentions("image", "multimodal", " vision") && hasImage(request) {
		h.NoImages = true
		return "without images"
	}
	if e.Status != http.StatusBadRequest && e.Status != http.StatusUnprocessableEntity {
		return ""
	}
	if !h.KeepThinking && e.Mentions("thinking", "reasoning_content", "thought_signature") && e.Mentions("passed back", "sent back", "missing") {
		h.KeepThinking = true
		return "with the earlier thinking"
	}
	if mayReset && e.Mentions("signature", "bound to a different", "encrypted content") {
		h.Resets, h.KeepThinking = h.Resets+1, false
		return "without the earlier thinking"
	}
	for _, o := range r.Optional {
		if h.Sends(o.Field) && (e.Mentions(o.Field) || e.Mentions(o.Words...)) {
			h.dropped = append(slices.Clip(h.dropped), o.Field)
			return "without " + o.Field
		}
	}
	return ""
}

func hasImage(request helve.Request) bool {
	return slices.ContainsFunc(request.Messages, func(m helve.Message) bool {
		return slices.ContainsFunc(m.Blocks, func(b helve.Block) bool { return b.Type == helve.ImageBlock })
	})
}

// pause says whether waiting may help, and for how long.
func pause(err error, try int) (wait time.Duration, passing bool) {
	wait = FirstWait << (try - 1)
	wait += mathrand.N(wait/4 + 1)
	if e, ok := errors.AsType[*Error](err); ok {
		_, overflow := Overflow(err)
		passing = e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests || e.Status >= 500
		return max(wait, e.RetryAfter), passing && !overflow && !e.Mentions("spend_limit_reached", "insufficient_quota")
	}
	_, refused := errors.AsType[*Refusal](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return wait, !refused && !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}

// unreachable reports whether no connection was made. If none ever was, the address is probably wrong.
func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// withDistinctIDs makes sure that results, which may finish in any order, find their calls.
func withDistinctIDs(reply helve.Message) helve.Message {
	seen := map[string]bool{"": true}
	for i, b := range reply.Blocks {
		if b.Type == helve.CallBlock {
			if seen[b.ID] {
				reply.Blocks[i].ID = "call_" + rand.Text()[:12]
			}
			seen[b.ID] = true
		}
	}
	return reply
}
