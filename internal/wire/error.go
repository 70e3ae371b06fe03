// Package wire is what the providers share: HTTP with patience, replies as servers really send them,
// and one table of what to do when a server says no.
package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxMessage = 600
	// maxNesting is how many gateways deep a reason is looked for.
	maxNesting = 4
)

// An Error is a server's own account of a failure.
type Error struct {
	// Status is the HTTP status, or the one that the body stands for. It is 0 if neither says.
	Status     int
	Message    string
	URL        string
	RetryAfter time.Duration

	// words is all that the body says, in lower case and without JSON's escapes.
	words string
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "the server reported an error: " + e.Message
	}
	return fmt.Sprintf("the server answered %d: %s", e.Status, e.Message)
}

// Says reports whether the failure matches a pattern, which is in lower case.
func (e *Error) Says(pattern string) bool { return regexp.MustCompile(pattern).MatchString(e.words) }

var statusOfType = map[string]int{
	"invalid_request_error": 400, "exceed_context_size_error": 400, "context_length_exceeded": 400,
	"invalid_argument": 400, "authentication_error": 401, "invalid_api_key": 401, "billing_error": 402,
	"permission_error": 403, "not_found_error": 404, "model_not_found": 404, "request_too_large": 413,
	"rate_limit_error": 429, "rate_limit_exceeded": 429, "resource_exhausted": 429,
	"api_error": 500, "server_error": 500, "overloaded_error": 529,
}

// NewError reads a failure from its body, which need not be JSON. status is 0 if HTTP reported success.
func NewError(status int, body string) *Error {
	e := &Error{Status: status}
	e.Message = cmp.Or(e.read(body, 0), http.StatusText(status), "no reason was given")
	e.Message = fmt.Sprintf("%.*s", maxMessage, strings.Join(strings.Fields(e.Message), " "))
	return e
}

// read returns the reason that a body gives, with that of any server behind a gateway.
func (e *Error) read(body string, depth int) string {
	parsed := gjson.Parse(body)
	if parsed.IsArray() {
		parsed = parsed.Get("0")
	}
	if !parsed.IsObject() || !gjson.Valid(body) || depth > maxNesting {
		return e.readText(body, depth)
	}
	e.words += strings.ToLower(wordsOf(parsed))
	failure := parsed.Get("[error,base_resp].0")
	if !failure.IsObject() {
		failure = parsed
	}
	// A gateway's own status says less than that of the server behind it.
	if status := statusOf(failure); status != 0 && (e.Status == 0 || depth > 0) {
		e.Status = status
	}

	var reasons []string
	for _, path := range []string{"message", "msg", "status_msg", "error", "detail", "metadata.raw", "innererror"} {
		if reason := failure.Get(path).String(); reason != "" {
			reasons = append(reasons, e.read(reason, depth+1))
		}
	}
	if reasons == nil {
		return body
	}
	// A validator names the field that it refuses beside its message.
	if field := failure.Get("loc"); field.Exists() {
		reasons = append([]string{field.Raw}, reasons...)
	}
	return strings.Join(reasons, ": ")
}

// readText takes plain text, which may end in the JSON of another server.
func (e *Error) readText(text string, depth int) string {
	if own := withoutEcho(text); own != text {
		e.words += strings.ToLower(own) + "\n"
		return text
	}
	start, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}')+1
	if start >= 0 && start < end && depth <= maxNesting && gjson.Valid(text[start:end]) {
		e.words += strings.ToLower(text[:start]) + "\n"
		return text[:start] + e.read(text[start:end], depth+1)
	}
	e.words += strings.ToLower(text) + "\n"
	return text
}

func statusOf(failure gjson.Result) int {
	for _, field := range failure.Get("[code,status,status_code,type]").Array() {
		if status := int(field.Int()); status >= 400 && status < 600 {
			return status
		}
		if status := statusOfType[strings.ToLower(field.Str)]; status != 0 {
			return status
		}
	}
	return 0
}

// wordsOf lists the texts in a value, and its codes as "code=N". It leaves out any echo of the request.
func wordsOf(value gjson.Result) string {
	var words strings.Builder
	value.ForEach(func(key, field gjson.Result) bool {
		switch {
		case key.Str == "input" || key.Str == "failed_generation":
		case key.Str == "code" || key.Str == "status_code" || key.Str == "n_ctx":
			words.WriteString(key.Str + "=" + field.String() + "\n")
		case field.Type == gjson.JSON:
			words.WriteString(wordsOf(field))
		case field.Type == gjson.String:
			words.WriteString(withoutEcho(field.Str) + "\n")
		}
		return true
	})
	return words.String()
}

// withoutEcho removes the model's own output, which local servers quote when they cannot parse it.
func withoutEcho(text string) string {
	for _, mark := range []string{"raw='", "last read: '", " input at pos "} {
		text, _, _ = strings.Cut(text, mark)
	}
	return text
}

// isFailure reports whether a body or an event that came with status 200 is an error all the same.
func isFailure(body gjson.Result) bool {
	if body.IsArray() {
		body = body.Get("0")
	}
	failure := body.Get("error")
	described := failure.Str != "" || len(failure.Map()) > 0
	bare := body.Get("code").Exists() && body.Get("message").Str != "" && !body.Get("[choices,content,output].0").Exists()
	return described || bare || body.Get("type").Str == "error" || body.Get("object").Str == "error" ||
		body.Get("base_resp.status_code").Int() != 0 || body.Get("success").Type == gjson.False
}

// An overflow is a request that the model's context cannot hold.
type overflow struct {
	error
	window int
}

func (o overflow) Unwrap() error { return o.error }

// Overflow reports whether err says that the context is full, and the window if it names one.
func Overflow(err error) (window int, ok bool) {
	o, ok := errors.AsType[overflow](err)
	return o.window, ok
}
