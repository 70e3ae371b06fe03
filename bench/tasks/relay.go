package tasks

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A relay stands between an agent and the endpoint. It counts every agent's tokens
// in the same way, also those of a run that is killed, and it alone holds the key.
type relay struct {
	*httptest.Server

	mu     sync.Mutex
	tokens tokens
	// traffic is what was sent and received, for the logs.
	traffic bytes.Buffer
}

type tokens struct{ in, out int64 }

func (t *tokens) add(more tokens) {
	t.in += more.in
	t.out += more.out
}

func newRelay(endpoint *url.URL, key string) *relay {
	r := &relay{}
	proxy := &httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		// A local server closes idle connections, and that must not look like the agent's failure.
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(&url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host})
			p.Out.Header.Del("Accept-Encoding")
			authorise(p.Out, key)
		},
	}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		sent, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(sent))
		reply := &recorder{ResponseWriter: w}
		defer r.record(sent, &reply.body)
		proxy.ServeHTTP(reply, request)
	}))
	return r
}

func authorise(request *http.Request, key string) {
	request.Header.Del("Authorization")
	request.Header.Del("X-Api-Key")
	switch {
	case key == "":
	case strings.HasSuffix(request.URL.Path, "/messages"):
		request.Header.Set("X-Api-Key", key)
	default:
		request.Header.Set("Authorization", "Bearer "+key)
	}
}

func (r *relay) record(sent []byte, reply *bytes.Buffer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tokens.add(count(reply.String()))
	if len(sent) > 0 {
		r.traffic.WriteString("\n" + string(sent) + "\n" + reply.String())
	}
}

// count reads the usage in a stream of any of the three APIs. Its figures are running totals.
func count(stream string) (t tokens) {
	for line := range strings.Lines(stream) {
		event := gjson.Parse(strings.TrimPrefix(line, "data:"))
		usage := event.Get("[usage,message.usage,response.usage].0")
		field := func(name string) int64 { return usage.Get(name).Int() }
		cached := field("cache_read_input_tokens") + field("cache_creation_input_tokens")
		t.in = max(t.in, field("prompt_tokens"), field("input_tokens")+cached)
		t.out = max(t.out, field("completion_tokens"), field("output_tokens"))
	}
	return t
}

// A recorder keeps a copy of a reply as it streams.
type recorder struct {
	http.ResponseWriter
	body bytes.Buffer
}

func (r *recorder) Write(p []byte) (int, error) {
	r.body.Write(p)
	return r.ResponseWriter.Write(p)
}

// Unwrap lets the proxy flush each event.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
