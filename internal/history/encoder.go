package history

import (
	"bytes"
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
	// Server is the address, and Model the model's name there.
	Server, Model string
	// Encode puts one repaired message into wire form. A marked one ends a part of the prompt that is to be cached.
	Encode func(m helve.Message, o Options, marked bool) []byte

	mu       sync.Mutex
	repairer repairer
	head     string
	options  Options
	cached   []entry
}

type entry struct {
	blocks []helve.Block
	origin string // of a reply to the history up to and including this message
	wire   []byte
	thinks bool // wire includes the thinking
}

// serverMark joins the two parts of an Origin: the hash of the request, and that of the server alone.
// Sessions of the first release hold only the first part.
const serverMark = "@"

// History repairs and encodes the request's messages, and returns the Origin for the reply.
// It marks the user's side among so many of the last messages.
func (e *Encoder) History(r helve.Request, o Options, marks int) (wire [][]byte, origin string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	messages, unchanged := e.repairer.repair(r.Messages)
	if head := headOf(r, o); head != e.head || o != e.options {
		e.head, e.options, e.cached, unchanged = head, o, nil, 0
	}
	if o.Images != (ImageLimits{}) {
		// A new image can push an old one out, so no message is known to be unchanged.
		messages, unchanged = o.Images.apply(messages), 0
	}
	endpoint := digest(e.Server + " " + e.Model)[:8] + "."
	server := serverMark + digest(e.Server)[:8]
	lastStale := e.link(endpoint, messages, unchanged)

	wire = make([][]byte, len(messages))
	for i, m := range messages {
		c := &e.cached[i]
		madeHere := strings.HasPrefix(m.Origin, endpoint) || strings.HasSuffix(m.Origin, server)
		thinks := i > lastStale || o.KeepThinking && madeHere
		if m.Role == helve.User && i >= len(messages)-marks {
			wire[i] = e.encode(m, thinks, true)
			continue
		}
		if c.wire == nil || c.thinks != thinks {
			c.wire, c.thinks = e.encode(m, thinks, false), thinks
		}
		wire[i] = c.wire
	}
	return wire, e.cached[len(messages)-1].origin + server
}

// encode returns the wire form of one message, which may be several with commas between them.
func (e *Encoder) encode(m helve.Message, thinks, marked bool) []byte {
	if !thinks {
		m.Blocks = withoutThinking(m.Blocks)
	}
	shaped := e.options.shape(m)
	if len(shaped) == 1 {
		return e.Encode(shaped[0], e.options, marked)
	}
	encoded := make([][]byte, len(shaped))
	for i, part := range shaped {
		encoded[i] = e.Encode(part, e.options, marked && i == len(shaped)-1)
	}
	return bytes.Join(encoded, []byte(","))
}

// link brings the chain of hashes up to date, and returns the index of the last reply made in another context.
func (e *Encoder) link(endpoint string, messages []helve.Message, unchanged int) (lastStale int) {
	e.cached = e.cached[:min(len(e.cached), len(messages))]
	lastStale, previous := -1, e.head
	for i, m := range messages {
		request, _, _ := strings.Cut(m.Origin, serverMark)
		if m.Role == helve.Assistant && request != previous {
			lastStale = i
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

// CacheKey names a conversation by its beginning, so that a server can send its requests to the same cache.
func CacheKey(r helve.Request) string {
	first := ""
	if len(r.Messages) > 0 {
		first = r.Messages[0].Text()
	}
	return digest(r.System, first[:min(len(first), 4096)])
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
