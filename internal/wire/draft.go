package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/markup"
)

const (
	// partSize is what a part counts for by itself, so that endless empty ones reach the limit too.
	partSize = 2048
	// chunkSize is how much of a part is kept in one piece of memory. A growing buffer would need twice the room.
	chunkSize = 64 << 10
)

// A Draft is a reply that is still arriving.
type Draft struct {
	OnDelta func(helve.Block)
	Usage   helve.Usage
	// Stop is the stop reason in the server's words, and Explanation what the server adds to a refusal.
	Stop, Explanation string
	Parts             []*Part

	size int
}

// A Part is one block of a [Draft]. Its Text counts only if nothing is written to it.
type Part struct {
	helve.Block
	// Index is the server's number for a call.
	Index int64

	draft   *Draft
	chunks  []string
	tail    strings.Builder
	length  int
	nesting nesting
	text    markup.ThinkSplitter
}

// Add starts a part at the end of the reply.
func (d *Draft) Add(b helve.Block) *Part {
	p := &Part{Block: b, draft: d}
	p.text.Emit = func(piece helve.Block) { d.OnDelta(helve.Block{Type: piece.Type, Text: piece.Text}) }
	d.Parts = append(d.Parts, p)
	d.Count(partSize + len(b.ID) + len(b.Name) + len(b.Text) + len(b.Data))
	return p
}

// Count adds bytes that a reader keeps by itself to the size of the reply.
func (d *Draft) Count(bytes int) { d.size += bytes }

// Write adds a piece to the part's text, and shows it if it is for people.
func (p *Part) Write(piece string) {
	if piece == "" {
		return
	}
	p.draft.Count(len(piece))
	p.length += len(piece)
	p.tail.WriteString(piece)
	if p.tail.Len() >= chunkSize {
		p.chunks = append(p.chunks, strings.Clone(p.tail.String()))
		p.tail.Reset()
	}
	switch p.Type {
	case helve.CallBlock:
		p.nesting.write(piece)
	case helve.TextBlock:
		p.text.Write(piece)
	default:
		p.draft.OnDelta(helve.Block{Type: p.Type, Text: piece})
	}
}

// Close shows what was held back because it might have been the start of a tag.
func (p *Part) Close() { p.text.Close() }

// Written returns the part's text so far.
func (p *Part) Written() string {
	// An empty object that was streamed does not replace arguments that came whole.
	if p.length == 0 || p.Type == helve.CallBlock && p.Text != "" && p.empty() {
		return p.Text
	}
	return strings.Join(append(slices.Clip(p.chunks), p.tail.String()), "")
}

// empty reports whether no argument has been written to a call yet.
func (p *Part) empty() bool { return p.length <= len("{ }") && NoArguments(p.tail.String()) }

// Whole reports whether a call has arguments, and all of them.
func (p *Part) Whole() bool {
	if p.empty() {
		return !NoArguments(p.Text)
	}
	return p.nesting.closed()
}

// NoArguments reports whether a call's arguments are blank or an empty object.
func NoArguments(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text == "{}" || text == "{ }"
}

// A Fragment is a piece of a call. Any of its fields may be missing, and the index and the id may mislead.
type Fragment struct {
	Index               gjson.Result
	ID, Name, Arguments string
}

// CallFor returns the call that a fragment belongs to, which may be a new one. It does not write the arguments.
func (d *Draft) CallFor(f Fragment) *Part {
	call := d.likeliest(f)
	if call == nil || !f.continues(call) {
		call = d.Add(helve.Block{Type: helve.CallBlock, ID: f.ID, Name: f.Name})
		call.Index = f.Index.Int()
	}
	if call.ID == "" {
		call.ID = f.ID
	}
	if call.Name == "" {
		call.Name = f.Name
	}
	return call
}

func (f Fragment) sameIndex(call *Part) bool {
	return f.Index.Type != gjson.Number || f.Index.Int() == call.Index
}

// likeliest returns the latest call with the fragment's index and id, else with its index, else the latest of all.
func (d *Draft) likeliest(f Fragment) (best *Part) {
	for _, p := range slices.Backward(d.Parts) {
		switch {
		case p.Type != helve.CallBlock:
		case f.sameIndex(p) && (f.ID == "" || f.ID == p.ID):
			return p
		case best == nil || f.sameIndex(p) && !f.sameIndex(best):
			best = p
		}
	}
	return best
}

// continues reports whether the fragment is more of that call. Some servers give every fragment a new id.
func (f Fragment) continues(call *Part) bool {
	newID := f.ID != "" && call.ID != "" && f.ID != call.ID
	waiting := !call.Whole() && call.empty()
	open := !call.Whole() && !call.empty()
	switch {
	case f.Name == "" && f.sameIndex(call) && !newID:
		return true
	case f.Name == "":
		return open || waiting && f.Arguments != "" || f.sameIndex(call) && f.Arguments == ""
	case !f.sameIndex(call):
		return false
	case call.Name == "":
		return true
	case f.Name != call.Name:
		return false
	case open:
		return !newID || f.Arguments != "" && (!isObject(f.Arguments) || call.nesting.inString && f.Arguments == "{}")
	case waiting && newID:
		return !NoArguments(f.Arguments) && (call.length == 0 || f.Index.Exists())
	case waiting:
		return call.length == 0 || f.ID != "" || !NoArguments(f.Arguments)
	}
	// The call is whole. A server that repeats it under the same id does not mean it twice.
	return f.ID != "" && !newID && f.Index.Exists() && f.Arguments == call.Written()
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") && gjson.Valid(text) }

// reply returns the message, or the error that its stop reason stands for.
func (d *Draft) reply() (helve.Message, error) {
	reply := helve.Message{Role: helve.Assistant, Usage: d.Usage}
	stop, err := interpret(d.Stop, d.Explanation)
	if err != nil {
		return reply, err
	}
	reply.Stop = stop
	for i, p := range d.Parts {
		b := p.Block
		b.Text = p.Written()
		if i > 0 && p.echoes(d.Parts[i-1]) {
			continue
		}
		if b.Type != helve.TextBlock {
			reply.Blocks = append(reply.Blocks, b)
			continue
		}
		p.Close()
		for _, piece := range markup.SplitThinking(b.Text) {
			if piece.Type == helve.TextBlock {
				piece.Name = b.Name
			}
			reply.Blocks = append(reply.Blocks, piece)
		}
	}
	return reply, nil
}

// echoes reports whether a call is only the id and the name of the one before it, with which a server closed that.
func (p *Part) echoes(before *Part) bool {
	same := p.ID != "" && p.ID == before.ID && p.Name == before.Name
	return same && p.Type == helve.CallBlock && p.length == 0 && p.Text == ""
}

// lostCall reports whether the stop reason promises a call, and the reply has only words that hold none.
func (d *Draft) lostCall(reply helve.Message, tools []helve.Tool) bool {
	promised := d.Stop == "tool_use" || d.Stop == "tool_calls"
	return promised && reply.IsAnswer() && reply.Text() != "" && !markup.FindCalls(reply.Text(), tools).Any()
}

// TextOf returns content that is a string, or a list of parts that each hold one.
func TextOf(content gjson.Result) string {
	if content.Type != gjson.JSON {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		if part.IsObject() {
			part = part.Get("text")
		}
		text.WriteString(TextOf(part))
	}
	return text.String()
}
