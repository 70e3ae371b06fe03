package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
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

// SetBody makes the request's body an object of the fields and, under key, a
// list of items that are already encoded. It copies none of the items, so a
// long history costs only its sending.
func SetBody(request *http.Request, fields Object, key string, items [][]byte) {
	head := Marshal(fields)
	parts := append(make([][]byte, 0, 2*len(items)+1), append(head[:len(head)-1], `,"`+key+`":[`...))
	comma := []byte(",")
	for _, item := range items {
		parts = append(parts, item, comma)
	}
	parts[len(parts)-1] = []byte("]}")

	request.ContentLength = 0
	for _, part := range parts {
		request.ContentLength += int64(len(part))
	}
	request.GetBody = func() (io.ReadCloser, error) {
		unread := net.Buffers(slices.Clone(parts))
		// Hiding WriteTo gathers the parts into large writes.
		return io.NopCloser(struct{ io.Reader }{&unread}), nil
	}
	request.Body, _ = request.GetBody()
	request.Header.Set("Content-Type", "application/json")
}

// Schema returns the tool's schema, or that of no arguments if it has no valid one.
func Schema(t helve.Tool) json.RawMessage {
	if !gjson.ValidBytes(t.Schema) {
		return json.RawMessage(`{"type":"object"}`)
	}
	return t.Schema
}
