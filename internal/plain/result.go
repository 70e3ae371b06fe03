package plain

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/event"
)

// maxStreamed is how many bytes of one call's output become events.
const maxStreamed = 1 << 20

// Formats lists the values of --output-format.
var Formats = []string{"text", "json", "stream-json"}

// An Output is the stdout of one task, in one of the [Formats].
type Output struct {
	Format string
	Out    io.Writer
	Began  time.Time

	mu       sync.Mutex
	streamed atomic.Int64
}

// A Result is the last object of the JSON formats.
type Result struct {
	Type       string      `json:"type"`
	Result     string      `json:"result"`
	IsError    bool        `json:"is_error"`
	NumTurns   int         `json:"num_turns"`
	DurationMS int64       `json:"duration_ms"`
	Usage      helve.Usage `json:"usage"`
	CostUSD    *float64    `json:"total_cost_usd,omitempty"`
	SessionID  string      `json:"session_id,omitempty"`
}

// Event prints an event if the format has them.
func (o *Output) Event(e event.Event) {
	if o.Format != "stream-json" {
		return
	}
	// A command that floods must not flood the reader too. Its result follows in any case.
	if e.Type == event.ToolCall {
		o.streamed.Store(0)
	} else if e.Type == event.ToolOutput && o.streamed.Add(int64(len(e.Text))) > maxStreamed {
		return
	}
	_ = o.encode(e)
}

// Finish prints the answer, or the result object. In that, a failure's result is its message.
func (o *Output) Finish(r Result, failure error) error {
	if o.Format == "text" {
		if r.Result == "" {
			return nil
		}
		_, err := fmt.Fprintln(o.Out, event.Safe(r.Result))
		return err
	}
	r.Type, r.DurationMS = "result", time.Since(o.Began).Milliseconds()
	if failure != nil {
		r.Result, r.IsError = app.Explain(failure), true
	}
	return o.encode(r)
}

func (o *Output) encode(value any) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	encoder := json.NewEncoder(o.Out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
