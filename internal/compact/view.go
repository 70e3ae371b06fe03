package compact

import (
	"slices"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
)

const (
	// bytesPerToken is right for Chinese and for dense code, and generous for English.
	bytesPerToken = 3
	blockTokens   = 20
	imageTokens   = 2000
	elided        = "[Old output, removed to make room. Run the call again if you need it.]"
)

// A View says how a session is shortened for the model. The session itself keeps everything.
// Its counts run back from At, so that a damaged line earlier in the log does not shift them.
type View struct {
	// At is how many messages there were when the view was made. Later ones are sent whole.
	At int `json:"-"`
	// Lead, if set, stands for all but the last Kept messages.
	Lead string `json:"lead,omitempty"`
	Kept int    `json:"kept"`
	// Only the last Whole messages keep their results, each cut to Clip characters if that is set.
	Whole int `json:"whole"`
	Clip  int `json:"clip,omitempty"`
}

// start is the index of the first message that is sent.
func (v View) start() int {
	if v.Lead == "" {
		return 0
	}
	return min(max(v.At-v.Kept, 0), v.At)
}

// apply returns the messages up to At as the model sees them.
func (v View) apply(messages []helve.Message) []helve.Message {
	var shown []helve.Message
	if v.Lead != "" {
		shown = append(shown, helve.UserMessage(v.Lead))
	}
	for i := v.start(); i < v.At; i++ {
		m, old := messages[i], i < v.At-v.Whole
		if isResult(m) {
			m.Blocks = slices.Clone(m.Blocks)
			if result := &m.Blocks[0]; old && (len(result.Text) > 2*len(elided) || len(m.Blocks) > 1) {
				result.Text, m.Blocks = elided, m.Blocks[:1]
			} else if v.Clip > 0 {
				result.Text = text.Clip(result.Text, v.Clip)
				m.Blocks = m.Blocks[:min(len(m.Blocks), 1+v.Clip/imageTokens)]
			}
		}
		shown = append(shown, m)
	}
	return shown
}

func isResult(m helve.Message) bool {
	return len(m.Blocks) > 0 && m.Blocks[0].Type == helve.ResultBlock
}

func estimate(messages ...helve.Message) int {
	tokens := 0
	for _, m := range messages {
		for _, b := range m.Blocks {
			if tokens += blockTokens + len(b.Text)/bytesPerToken; b.Type == helve.ImageBlock {
				tokens += imageTokens
			}
		}
	}
	return tokens
}

// overhead is the estimated size of what every request holds.
func overhead(r helve.Request) int {
	size := len(r.System)
	for _, t := range r.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return size / bytesPerToken
}

// tailStart returns where the latest whole rounds start that fit in budget. The last round is always among them.
func tailStart(messages []helve.Message, from, budget int) int {
	start := len(messages)
	for i := len(messages) - 1; i >= from; i-- {
		if budget -= estimate(messages[i]); budget < 0 && start < len(messages) {
			break
		}
		if m := messages[i]; m.Role == helve.Assistant || m.Text() != "" {
			start = i
		}
	}
	return start
}
