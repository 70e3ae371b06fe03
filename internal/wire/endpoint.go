package wire

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/arguments"
	"github.com/helve/helve/internal/catalog"
)

// An Endpoint is a [helve.Model] in any API. A provider says how a request is written and how a reply is read.
// The endpoint sends it, waits out what will pass, and adapts to refusals that name their cause.
type Endpoint struct {
	URL    string
	Header http.Header
	// MaxTokens limits a reply. Idle is the longest silence in a stream, and Outage the longest time of failures.
	MaxTokens    int
	Idle, Outage time.Duration

	Body   func(helve.Request, Habits, Hints) Body
	Reader func(*Draft) Reader
	// Habits holds what is known in advance. The endpoint adds what it learns.
	Habits Habits

	mu       sync.Mutex
	answered bool
}

// HabitsOf returns what a model is known to demand, which spares the refusal that would teach it.
func HabitsOf(model catalog.Model) (h Habits) {
	h.KeepThinking = model.Family == catalog.KeepsThinking || model.Family == catalog.Gemini
	h.FillSignatures = model.Family == catalog.Gemini
	if model.Family == catalog.Gemini {
		h.Drop("prompt_cache_key")
	}
	return h
}

// Hints ask a server to keep a small model on course. A server is free to ignore them.
type Hints struct {
	// OneCall ends the reply after its first call.
	OneCall bool
	// MustCall leaves the model no choice but a call, which the server then holds to the schema.
	MustCall bool
	// StopAt ends the reply before this text.
	StopAt string
}

type hintsKey struct{}

// WithHints returns a context whose requests carry the hints.
func WithHints(ctx context.Context, h Hints) context.Context {
	return context.WithValue(ctx, hintsKey{}, h)
}

// Generate implements [helve.Model].
func (e *Endpoint) Generate(ctx context.Context, r helve.Request) (helve.Message, error) {
	if r.OnDelta == nil {
		r.OnDelta = func(helve.Block) {}
	}
	if r.OnRetry == nil {
		r.OnRetry = func(string) {}
	}
	r.MaxTokens = min(e.MaxTokens, cmp.Or(r.MaxTokens, e.MaxTokens))
	hints, _ := ctx.Value(hintsKey{}).(Hints)

	e.mu.Lock()
	x := exchange{Endpoint: e, request: r, hints: hints, habits: e.Habits, proven: e.answered, remedied: map[int]bool{}}
	e.mu.Unlock()
	reply, err := x.run(ctx)
	if err != nil {
		return reply, err
	}
	e.mu.Lock()
	e.Habits, e.answered = x.habits, true // Only a success proves that a change helped.
	e.mu.Unlock()

	reply.Origin = x.body.Origin
	MendCalls(reply.Blocks, r.Tools)
	return reply, nil
}

// attempt sends the request once. begun says whether any of a reply arrived.
func (x *exchange) attempt(ctx context.Context) (reply helve.Message, begun bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, x.URL, nil)
	if err != nil {
		return reply, false, &Unusable{reason: err.Error()}
	}
	request.Header = x.Header.Clone()
	x.body.attach(request)
	response, err := Client{Idle: x.Idle}.Do(request)
	if err != nil {
		return reply, false, err
	}
	defer response.Body.Close()
	draft := &Draft{OnDelta: x.request.OnDelta}
	reply, err = readReply(response, draft, x.Reader(draft))
	// Some servers give that stop reason to every reply, so a second one like it counts.
	if err == nil && x.failures == 0 && draft.lostCall(reply, x.request.Tools) {
		err = &Unusable{reason: "the server announced a tool call and sent none", passing: true}
	}
	return reply, draft.size > 0, err
}

// MendCalls makes each call's arguments an object where that loses nothing, and gives each call an id of its own,
// so that results, which may finish in any order, find their calls.
func MendCalls(blocks []helve.Block, tools []helve.Tool) {
	seen := map[string]bool{"": true}
	for i, b := range blocks {
		if b.Type != helve.CallBlock {
			continue
		}
		if seen[b.ID] {
			blocks[i].ID = "call_" + rand.Text()[:12]
		}
		seen[b.ID] = true
		var schema []byte
		for _, t := range tools {
			if t.Name == b.Name {
				schema = t.Schema
			}
		}
		blocks[i].Text = arguments.Mend(b.Text, schema)
	}
}
