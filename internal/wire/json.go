package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
)

// An Object is a JSON object under construction. Its keys are encoded in order, so equal objects give equal bytes.
type Object = map[string]any

// Marshal encodes a value that is known to have a JSON form.
func Marshal(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// A Body is a request as it is sent: an object of some fields and a list of items that are already encoded.
type Body struct {
	// Origin is for the reply to this request.
	Origin string

	head  []byte
	items [][]byte
}

// NewBody puts the items under key. It copies none of them, so a long history costs only its sending.
func NewBody(fields Object, key string, items [][]byte, origin string) Body {
	head := Marshal(fields)
	head = append(head[:len(head)-1], `,"`+key+`":[`...)
	return Body{Origin: origin, head: head, items: items}
}

func (b Body) size() int {
	size := len(b.head) + len(b.items) + 1
	for _, item := range b.items {
		size += len(item)
	}
	return size
}

func (b Body) equal(other Body) bool {
	return bytes.Equal(b.head, other.head) && slices.EqualFunc(b.items, other.items, bytes.Equal)
}

func (b Body) attach(request *http.Request) {
	request.ContentLength = int64(b.size())
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(&listReader{unread: b.head, items: b.items}), nil
	}
	request.Body, _ = request.GetBody()
	request.Header.Set("Content-Type", "application/json")
	// This header is not sent. It lets net/http send the request again if the server had closed an idle connection.
	request.Header["Idempotency-Key"] = nil
}

// A listReader reads a head, then the items with commas between them, then the end of the list and of the object.
type listReader struct {
	unread []byte
	items  [][]byte
	// next counts the items and the marks after them.
	next int
}

var comma, closing = []byte(","), []byte("]}")

func (r *listReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(r.unread) == 0 {
			switch r.next++; {
			case r.next > 2*len(r.items):
				return n, io.EOF
			case r.next == 2*len(r.items):
				r.unread = closing
			case r.next%2 == 0:
				r.unread = comma
			default:
				r.unread = r.items[r.next/2]
			}
		}
		copied := copy(p[n:], r.unread)
		n, r.unread = n+copied, r.unread[copied:]
	}
	return n, nil
}

// Schema returns the tool's schema, or that of no arguments if it has no valid one.
func Schema(t helve.Tool) json.RawMessage {
	if !gjson.ValidBytes(t.Schema) {
		return json.RawMessage(`{"type":"object"}`)
	}
	return t.Schema
}
