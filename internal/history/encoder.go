package history

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helve/helve"
)

// An Encoder puts the histories of one endpoint into wire form, each message
// once, and leaves out the thinking that the endpoint would no longer accept.
//
// Thinking is bound to everything before it. So each reply carries a hash of
// its request as its Origin, and a reply whose Origin no longer matches takes
// its thinking, and all earlier thinking, out of the history. No feature has to
// announce that it changed the prompt, the tools or an old message.
type Encoder struct {
	// Endpoint names the server and the model.
	Endpoint string
	// Encode puts one repaired message into wire form.
	Encode func(helve.Message) []byte

	mu       sync.Mutex
	repairer repairer
	head     string
	options  Options
	cached   []entry
}

// Options are what an endpoint has shown about itself by refusing requests.
type Options struct {
	// NoImages turns images into notes.
	NoImages bool
	// KeepThinking sends the endpoint's own thinking back even if its context changed.
	KeepThinking bool
	// NoThinking sends none back.
	NoThinking bool
	// Resets counts the times that the endpoint rejected thinking that seemed valid.
	Resets int
}

type entry struct {
	blocks []helve.Block
	origin string // of a reply to the history up to and including this message
	wire   []byte
	thinks bool // wire includes the thinking
}

// History repairs and encodes the request's messages, and returns the Origin for the reply.
// It also returns the last three as repaired, for a provider that marks them.
func (e *Encoder) History(r helve.Request, o Options) (wire [][]byte, recent []helve.Message, origin string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	messages, unchanged := e.repairer.repair(r.Messages)
	if head := headOf(r, o); head != e.head || o != e.options {
		e.head, e.options, e.cached, unchanged = head, o, nil, 0
	}
	endpoint := digest(e.Endpoint)[:8] + "."
	lastStale := e.link(endpoint, messages, unchanged)

	wire = make([][]byte, len(messages))
	for i, m := range messages {
		c := &e.cached[i]
		thinks := !o.NoThinking && (i > lastStale || o.KeepThinking && strings.HasPrefix(m.Origin, endpoint))
		if c.wire == nil || c.thinks != thinks {
			if m.Blocks = c.blocks; !thinks {
				m.Blocks = withoutThinking(m.Blocks)
			}
			c.wire, c.thinks = e.Encode(m), thinks
		}
		if wire[i] = c.wire; i >= len(messages)-3 {
			recent = append(recent, helve.Message{Role: m.Role, Blocks: c.blocks})
		}
	}
	return wire, recent, e.cached[len(messages)-1].origin
}

// link brings the chain of hashes up to date, and returns the index of the last reply made in another context.
func (e *Encoder) link(endpoint string, messages []helve.Message, unchanged int) (lastStale int) {
	e.cached = e.cached[:min(len(e.cached), len(messages))]
	lastStale, previous := -1, e.head
	for i, m := range messages {
		if m.Role == helve.Assistant && m.Origin != previous {
			lastStale = i
		}
		if i >= unchanged && e.options.NoImages {
			m.Blocks = withoutImages(m.Blocks)
		}
		if i == len(e.cached) || i >= unchanged && !slices.Equal(e.cached[i].blocks, m.Blocks) {
			parts := []string{previous}
			for _, b := range withoutThinking(m.Blocks) {
				parts = append(parts, string(b.Type), b.ID, b.Name, b.Text, b.Data)
			}
			e.cached = append(e.cached[:i], entry{blocks: m.Blocks, origin: endpoint + digest(parts...)})
		}
		previous = e.cached[i].origin
	}
	return lastStale
}

func headOf(r helve.Request, o Options) string {
	parts := []string{r.System, fmt.Sprint(o.Resets)}
	for _, t := range r.Tools {
		parts = append(parts, t.Name, t.Description, string(t.Schema))
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

func withoutThinking(blocks []helve.Block) []helve.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b helve.Block) bool { return b.Type == helve.ThinkingBlock })
}

func withoutImages(blocks []helve.Block) []helve.Block {
	const note = "[An image was left out: this model does not accept images.]"
	var kept []helve.Block
	for _, b := range blocks {
		if b.Type != helve.ImageBlock {
			kept = append(kept, b)
		} else if b.ID == "" {
			kept = append(kept, helve.Block{Type: helve.TextBlock, Text: note})
		} else {
			kept[len(kept)-1].Text += "\n" + note
		}
	}
	return kept
}
