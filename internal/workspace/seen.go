package workspace

import (
	"fmt"
	"hash/crc32"
	"sync"
)

// A Fingerprint tells one content of a file from another. It is an io.Writer, so a file of any size can stream through it.
type Fingerprint struct {
	size int64
	crc  uint32
}

func (f *Fingerprint) Write(p []byte) (int, error) {
	f.size, f.crc = f.size+int64(len(p)), crc32.Update(f.crc, crc32.IEEETable, p)
	return len(p), nil
}

func (f Fingerprint) String() string { return fmt.Sprintf("%d:%08x", f.size, f.crc) }

// FingerprintOf returns the fingerprint of data.
func FingerprintOf(data []byte) string {
	var f Fingerprint
	_, _ = f.Write(data)
	return f.String()
}

// Seen maps each file that the model has seen to the fingerprint of what it saw.
type Seen struct {
	mu     sync.Mutex
	prints map[string]string
	onMark func(path, fingerprint string)
}

// Reset starts over from what an earlier run saw. onMark is told of each later change, to keep it for the next run.
func (s *Seen) Reset(prints map[string]string, onMark func(path, fingerprint string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prints, s.onMark = prints, onMark
}

// Mark records what the model has just seen.
func (s *Seen) Mark(path, fingerprint string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prints == nil {
		s.prints = map[string]string{}
	}
	if s.onMark != nil && s.prints[path] != fingerprint {
		s.onMark(path, fingerprint)
	}
	s.prints[path] = fingerprint
}

// Stale reports whether the model saw the file with other content than this.
func (s *Seen) Stale(path string, content []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	fingerprint, seen := s.prints[path]
	return seen && fingerprint != FingerprintOf(content)
}
