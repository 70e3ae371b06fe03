package wire

import (
	"bufio"
	"bytes"
	"errors"
)

// strayLines reads a stream in which a server may put an error where no event can be:
// in a field named error, or as a line of bare JSON. It makes an event of each.
type strayLines struct {
	source  *bufio.Reader
	unread  []byte
	midLine bool
	err     error
}

func (s *strayLines) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.next()
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *strayLines) next() {
	line, err := s.source.ReadSlice('\n')
	if !s.midLine {
		if failure, ok := bytes.CutPrefix(line, []byte("error:")); ok {
			line = append([]byte("event: error\ndata:"), failure...)
		} else if bytes.HasPrefix(line, []byte("{")) {
			line = append([]byte("data:"), line...)
		}
	}
	s.unread, s.midLine = line, errors.Is(err, bufio.ErrBufferFull)
	if !s.midLine {
		s.err = err
	}
}
