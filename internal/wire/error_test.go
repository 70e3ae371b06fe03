package wire

import (
	"testing"

	"github.com/helve/helve/internal/testenv"
)

func TestOverflowNamesTheWindow(t *testing.T) {
	for body, want := range map[string]int{
		`{"error":{"message":"prompt is too long: 210000 tokens \u003e 200000 maximum"}}`:     200000,
		"Your request exceeded model token limit: 262144":                                     262144,
		"This model's maximum context length is 32768 tokens. However, you requested 40000":   32768,
		`{"error":{"message":"the request exceeds the available context size","n_ctx":4096}}`: 4096,
		"request (9000 tokens) exceeds the available context size (8192 tokens)":              8192,
		"invalid params, context window exceeds limit (2013)":                                 0,
	} {
		window, ok := Overflow(NewError(400, body))
		testenv.Equal(t, ok, true)
		testenv.Equal(t, window, want)
	}
	_, ok := Overflow(NewError(400, "credit balance is too low"))
	testenv.Equal(t, ok, false)
}
