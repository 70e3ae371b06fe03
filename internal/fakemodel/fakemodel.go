// Package fakemodel is a scripted model server on loopback, for tests and benchmarks.
// It speaks Messages, Chat Completions and Responses, and refuses what the real APIs refuse.
package fakemodel

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A Reply is one answer of the script.
type Reply struct {
	Thinking, Text string
	Calls          []Call
	// Stop is the stop reason as the Messages API spells it.
	Stop string
	// Status, if set, refuses the request with Text as the message.
	Status     int
	RetryAfter string
	// Fault breaks the stream after its content: "close", "stall" or "error".
	Fault string
	// Raw, if set, is the whole body, whatever the status.
	Raw string
}

// A Call is a tool call. Its id is made up unless given.
type Call struct{ ID, Name, Input string }

// Say is a reply of text.
func Say(text string) Reply { return Reply{Text: text} }

// Use is a reply of one call.
func Use(name, input string) Reply { return Reply{Calls: []Call{{Name: name, Input: input}}} }

// A Request is what a client sent.
type Request struct {
	Path   string
	Header http.Header
	Body   string
}

// Get looks up a path in the body.
func (r Request) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Tokens is the request's size as the server counts it.
func (r Request) Tokens() int { return len(r.Body) / 4 }

// A Server plays a script.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	script   []Reply
	fallback func(Request) Reply
	window   int
	requests []Request
	signed   map[string]string
	pages    map[string]string
}

// New starts a server that fails the test if it gets a request that a real API would refuse.
func New(t testing.TB, script ...Reply) *Server {
	s := &Server{t: t, script: script, signed: map[string]string{}, pages: map[string]string{}}
	s.Serve("/v1/models", `{"data":[{"id":"fake-large","max_input_tokens":64000},{"id":"fake-small"}]}`)
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Play replaces the script.
func (s *Server) Play(script ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Serve sets what a path answers, outside the script.
func (s *Server) Serve(path, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = body
}

// Improvise sets what answers once the script has ended, and a window in tokens if it is not 0.
func (s *Server) Improvise(window int, answer func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window, s.fallback = window, answer
}

// Requests returns every request so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest request.
func (s *Server) Last() Request {
	requests := append([]Request{{}}, s.Requests()...)
	return requests[len(requests)-1]
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	page := s.pages[r.URL.Path]
	s.mu.Unlock()
	if page != "" {
		fmt.Fprint(w, page)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := Request{r.URL.Path, r.Header, string(body)}
	api, known := apis[path.Base(r.URL.Path)]
	if !known || strings.Contains(r.URL.Path, "/v1/v1") {
		http.NotFound(w, r)
		return
	}
	reply, signature := s.answer(request, api)
	if reply.Status != 0 {
		w.Header().Set("Retry-After", reply.RetryAfter)
		w.WriteHeader(reply.Status)
		fmt.Fprint(w, cmp.Or(reply.Raw, encode(object{"type": "error", "error": object{"message": reply.Text}})))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, cmp.Or(reply.Raw, api.stream(reply, signature, request.Tokens())))
	if reply.Fault == "stall" {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
}

func (s *Server) answer(r Request, api api) (reply Reply, signature string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	fault := cmp.Or(bodyFault(r), api.fault(r, s.signed))
	switch {
	case fault == "" && s.window > 0 && r.Tokens() > s.window:
		return Reply{Status: 400, Text: fmt.Sprintf("prompt is too long: %d tokens > %d maximum", r.Tokens(), s.window)}, ""
	case fault == "" && len(s.script) > 0:
		reply, s.script = s.script[0], s.script[1:]
	case fault == "" && s.fallback != nil:
		reply = s.fallback(r)
	default:
		s.t.Errorf("the server refuses a request: %s\n%.3000s", cmp.Or(fault, "the script has ended"), r.Body)
		return Reply{Status: 400, Text: "refused by the test"}, ""
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		reply.Calls[i].ID = cmp.Or(reply.Calls[i].ID, fmt.Sprintf("id_%d_%d", len(s.requests), i))
	}
	if signature = fmt.Sprint("sig", len(s.requests)); reply.Thinking != "" {
		s.signed[signature] = binding(r, len(r.Get("messages").Array()))
	}
	return reply, signature
}
