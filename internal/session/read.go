package session

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
)

// Load reads a session without taking it over.
func Load(s Summary) (*Log, error) {
	data, err := os.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	l := &Log{ID: s.ID, workspace: s.Workspace, path: s.path}
	return l, l.parse(data)
}

func (l *Log) parse(data []byte) error {
	l.midLine = len(data) > 0 && data[len(data)-1] != '\n'
	lines := slices.Collect(bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))))
	if len(lines) > 0 {
		if found := gjson.GetBytes(lines[0], "version").Int(); found > version {
			return fmt.Errorf("session %s has format version %d, and this helve reads up to %d; upgrade helve to open it", l.ID, found, version)
		}
	}
	for i, r := range decodeAll(lines) {
		switch {
		case r.Type == "message" && r.Message != nil:
			l.messages = append(l.messages, *r.Message)
		case r.Data != nil:
			l.Marks = append(l.Marks, Mark{r.Type, len(l.messages), r.Data})
		case r.Type != "session" && len(bytes.TrimSpace(lines[i])) > 0:
			l.Damaged = append(l.Damaged, i+1)
		}
	}
	return nil
}

// decodeAll uses every core and a faster decoder, since decoding is most of the time that resuming takes. A damaged line gives an empty record.
func decodeAll(lines [][]byte) []record {
	records := make([]record, len(lines))
	var workers sync.WaitGroup
	for first, step := 0, runtime.GOMAXPROCS(0); first < step; first++ {
		workers.Go(func() {
			for i := first; i < len(lines); i += step {
				// A power cut can leave zeros where a line was, and the next line follows them.
				if json.Unmarshal(bytes.TrimLeft(lines[i], "\x00"), &records[i]) != nil {
					records[i] = record{}
				}
			}
		})
	}
	workers.Wait()
	return records
}
