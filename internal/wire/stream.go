package wire

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/helve/helve"
)

const (
	// maxReply bounds what a reply holds, and any one event of it.
	maxReply = 24 << 20
	// maxStream bounds a stream with all of its framing, which can be a hundred times the size of the reply.
	maxStream = 512 << 20
)

var (
	errTooLong = &Unusable{reason: fmt.Sprintf("the reply was cut off at %d MB, because it did not end", maxReply>>20)}
	errEndless = &Unusable{reason: fmt.Sprintf("the stream was cut off at %d MB, because it did not end", maxStream>>20)}
)

// A Reader fills a [Draft] from what one API sends.
type Reader interface {
	// Event takes one event of a stream, and reports whether it was the last.
	Event(kind string, event gjson.Result) (last bool, err error)
	// Whole takes a reply that came as one body, and reports whether the body is one.
	Whole(body gjson.Result) (ok bool, err error)
	// Finish is called when all of the reply has arrived.
	Finish()
}

// Done is the kind of the event with which some servers end every stream.
const Done = "[DONE]"

// readReply takes an event stream or one JSON body, whatever the response says that it is.
func readReply(response *http.Response, draft *Draft, reader Reader) (helve.Message, error) {
	source := &boundedReader{source: response.Body}
	body := bufio.NewReader(source)
	first, err := skipBlanks(body)
	switch {
	case err != nil:
		err = cutShort(err)
	case first == '{' || first == '[' || first == '<':
		err = readWhole(response, body, reader)
	default:
		err = readEvents(response, body, source, draft, reader)
	}
	if err != nil {
		return helve.Message{Usage: draft.Usage}, err
	}
	reader.Finish()
	return draft.reply()
}

// skipBlanks returns the first byte that says anything, and leaves it unread. Servers send blanks to keep a line open.
func skipBlanks(body *bufio.Reader) (byte, error) {
	for {
		r, _, err := body.ReadRune()
		if err != nil {
			return 0, err
		}
		if !strings.ContainsRune(" \t\r\n\ufeff", r) {
			return string(r)[0], body.UnreadRune()
		}
	}
}

func cutShort(cause error) error {
	if _, final := errors.AsType[*Unusable](cause); final {
		return cause
	}
	if cause == nil || errors.Is(cause, io.EOF) {
		return errCutShort
	}
	return fmt.Errorf("%w: %w", errCutShort, cause)
}

func readWhole(response *http.Response, body io.Reader, reader Reader) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return cutShort(err)
	}
	whole := gjson.ParseBytes(data)
	if whole.Type == gjson.JSON && !gjson.Valid(whole.Raw) {
		return &Unusable{reason: "the server sent damaged JSON", passing: true}
	}
	if isFailure(whole) {
		return failureIn(response, 0, whole.Raw)
	}
	if ok, err := reader.Whole(whole); ok {
		return err
	}
	failure := failureIn(response, 0, string(data))
	if failure.Status == 0 {
		failure.Status = response.StatusCode
		failure.Message = fmt.Sprintf("%s sent no reply; check the base URL. It said: %.200s", failure.URL, failure.Message)
	}
	return failure
}

func readEvents(response *http.Response, body *bufio.Reader, source *boundedReader, draft *Draft, reader Reader) error {
	// The blank line ends a last event that the server left open.
	ended := io.MultiReader(&strayLines{source: body}, strings.NewReader("\n\n"))
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(ended)})
	for events.Next() {
		source.sinceEvent = 0
		data := strings.TrimSpace(string(events.Event().Data))
		event := gjson.Parse(data)
		kind := cmp.Or(event.Get("type").Str, events.Event().Type)
		switch {
		case data == Done:
			kind = Done
		case kind == "error" || isFailure(event):
			return failureIn(response, 0, data)
		case event.Type == gjson.JSON && !gjson.Valid(data) && draft.Stop == "":
			return &Unusable{reason: "the server sent a damaged event", passing: true}
		}
		last, err := reader.Event(kind, event)
		if err != nil {
			return err
		}
		if draft.size > maxReply {
			return errTooLong
		}
		if last {
			draft.Stop = cmp.Or(draft.Stop, "stop")
			return nil
		}
	}
	if draft.Stop == "" {
		return cutShort(events.Err())
	}
	return nil
}

// A boundedReader fails when one event, or the whole stream, has grown too long.
type boundedReader struct {
	source            io.Reader
	sinceEvent, total int
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.sinceEvent > maxReply {
		return 0, errTooLong
	}
	if b.total > maxStream {
		return 0, errEndless
	}
	n, err := b.source.Read(p)
	b.sinceEvent += n
	b.total += n
	return n, err
}
