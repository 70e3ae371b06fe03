// Package wire is what the providers share: HTTP with patience, one retry layer, and errors that callers can judge.
package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// ErrCutShort is a stream that ended before the reply did.
var ErrCutShort = errors.New("the stream ended before the reply was complete")

// A Refusal is a reply that must be discarded.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return "the model refused: " + r.Reason }

// An Error is a server's own account of a failure.
type Error struct {
	// Status is the HTTP status or, for an error in mid-stream, the one that its type stands for.
	Status     int
	Message    string
	Body       string
	URL        string
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	return fmt.Sprintf("the server answered %d: %s", e.Status, e.Message)
}

var statusOfType = map[string]int{
	"invalid_request_error": 400, "exceed_context_size_error": 400, "context_length_exceeded": 400,
	"authentication_error": 401, "billing_error": 402, "permission_error": 403, "not_found_error": 404,
	"request_too_large": 413, "rate_limit_error": 429, "rate_limit_exceeded": 429, "overloaded_error": 529,
}

// NewError reads a failure from its body, which need not be JSON. status is 0 in mid-stream.
func NewError(status int, body string) *Error {
	field := func(path string) string { return gjson.Get(body, path).Str }
	message := cmp.Or(field("error.message"), field("error"), field("message"), field("detail"),
		strings.Join(strings.Fields(body), " "), http.StatusText(status))
	status = cmp.Or(status, statusOfType[field("error.type")], statusOfType[field("error.code")], 500)
	return &Error{Status: status, Message: fmt.Sprintf("%.600s", message), Body: body}
}

// Mentions reports whether the body holds any of the lower-case words.
func (e *Error) Mentions(words ...string) bool {
	body := strings.ToLower(e.Body)
	for _, word := range words {
		if strings.Contains(body, word) {
			return true
		}
	}
	return false
}

// Overflow reports whether err says that the request was too large, and the window if it names one.
func Overflow(err error) (window int, ok bool) {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Status == http.StatusTooManyRequests {
		return 0, false
	}
	if e.Status != http.StatusRequestEntityTooLarge && !e.Mentions("prompt is too long", "exceeded model token limit",
		"context window", "context length", "context_length", "context size", "context limit", "range of input length") {
		return 0, false
	}
	limit := regexp.MustCompile(`(?i)(?:tokens > |\d > |context length (?:is|of) (?:only )?|token limit: |context size \(|"n_ctx": ?|exceeds limit \(|should be \[1, )(\d{4,})`)
	// MiniMax ends its messages with an error code that looks like a limit.
	if m := limit.FindStringSubmatch(e.Message + " " + e.Body); m != nil && m[1] != "2013" {
		window, _ = strconv.Atoi(m[1])
	}
	return window, true
}
