package helve

import (
	"encoding/json"
	"strings"
)

// A Role says whose side of the conversation a message is on.
type Role string

// Results of calls are on the user's side.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A StopReason says why a reply ended before the model had finished. It is empty for a whole reply.
type StopReason string

const (
	// Cut means that the reply reached a token limit, so its last block may be incomplete.
	Cut StopReason = "cut"
	// Paused means that the server wants to be asked again.
	Paused StopReason = "paused"
)

// A Message is one entry of a conversation.
type Message struct {
	Role   Role       `json:"role"`
	Blocks []Block    `json:"blocks"`
	Stop   StopReason `json:"stop,omitempty"`
	Usage  Usage      `json:"usage,omitzero"`
	// Origin is a provider's fingerprint of the request behind this reply. A
	// session must keep it: the reply's thinking is only valid in that context.
	Origin string `json:"origin,omitempty"`
}

// A BlockType says which fields of a [Block] are set.
type BlockType string

// The types of block, each with its fields.
const (
	TextBlock     BlockType = "text"     // Text
	NoteBlock     BlockType = "note"     // Text that a program, not the person, adds on the user's side
	ThinkingBlock BlockType = "thinking" // Text; Name and Data are the provider's own
	CallBlock     BlockType = "call"     // ID, Name, and in Text the arguments as sent, valid JSON or not
	ResultBlock   BlockType = "result"   // ID of the call, Text, IsError
	ImageBlock    BlockType = "image"    // media type in Name, base64 in Data; ID if it belongs to a result
)

// A Block is one part of a message.
type Block struct {
	Type    BlockType `json:"type"`
	ID      string    `json:"id,omitempty"`
	Name    string    `json:"name,omitempty"`
	Text    string    `json:"text,omitempty"`
	Data    string    `json:"data,omitempty"`
	IsError bool      `json:"is_error,omitempty"`
}

// Usage counts tokens. The three input counts do not overlap.
type Usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// Total is the sum of all four counts.
func (u Usage) Total() int { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// UserMessage returns a message in which the user says text.
func UserMessage(text string) Message {
	return Message{Role: User, Blocks: []Block{{Type: TextBlock, Text: text}}}
}

// Text joins the message's text blocks.
func (m Message) Text() string {
	var parts []string
	for _, b := range m.Blocks {
		if b.Type == TextBlock {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// Calls lists the message's calls in order.
func (m Message) Calls() []Call {
	var calls []Call
	for _, b := range m.Blocks {
		if b.Type == CallBlock {
			calls = append(calls, Call{ID: b.ID, Name: b.Name, Input: json.RawMessage(b.Text)})
		}
	}
	return calls
}

// IsAnswer reports whether m is a reply that asks for nothing more.
func (m Message) IsAnswer() bool {
	return m.Role == Assistant && m.Stop != Paused && len(m.Calls()) == 0
}

func (m Message) endsInCutCall() bool {
	return m.Stop == Cut && len(m.Blocks) > 0 && m.Blocks[len(m.Blocks)-1].Type == CallBlock
}
