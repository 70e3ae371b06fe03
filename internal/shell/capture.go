package shell

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/helve/helve/internal/text"
)

const (
	// half is how many characters are kept of each end of long output. It leaves room for notes.
	half     = text.MaxBody/2 - 250
	maxSpill = 64_000_000
	// lingering is how long the output of a command's children is awaited after it has ended.
	lingering = 50 * time.Millisecond
)

// A capture keeps a command's output in bounded memory: all of it while it
// is short, and then its two ends, with the whole going to a file.
type capture struct {
	newSpill func() (*os.File, string, error)
	watch    func(string)

	mu      sync.Mutex
	cleaner cleaner
	ignored bool
	kept
}

type kept struct {
	head      string // empty until the output is long
	tail      []byte
	size      int
	spill     *os.File
	spillName string
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ignored {
		c.add(c.cleaner.write(p))
	}
	return len(p), nil
}

func (c *capture) add(clean string) {
	if clean == "" {
		return
	}
	c.watch(clean)
	c.tail = append(c.tail, clean...)
	if c.head != "" {
		c.save(clean)
	} else if len(c.tail) > 2*half && utf8.RuneCount(c.tail) > 2*half {
		c.head = text.Head(string(c.tail), half)
		c.spill, c.spillName, _ = c.newSpill()
		c.save(string(c.tail))
	}
	if enough := half * utf8.UTFMax; c.head != "" && len(c.tail) > 4*enough {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-enough:])]
	}
}

func (c *capture) save(clean string) {
	if room := maxSpill - c.size; c.spill != nil && room > 0 {
		if _, err := c.spill.WriteString(clean[:min(len(clean), room)]); err != nil {
			c.spillName = ""
		}
	}
	c.size += len(clean)
}

// take returns the output since it was last called. If last, later output is dropped.
func (c *capture) take(last bool) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(c.cleaner.flush())
	k := c.kept
	c.kept, c.ignored = kept{}, last
	if k.head == "" {
		return string(k.tail)
	}
	where := "it could not be saved"
	if k.spill != nil && k.spill.Close() == nil && k.spillName != "" {
		if where = "all of it is in " + k.spillName; k.size > maxSpill {
			where = "its first 64 MB are in " + k.spillName
		}
	}
	return fmt.Sprintf("%s\n... (the middle of %d bytes of output is left out; %s) ...\n%s", k.head, k.size, where, text.Tail(string(k.tail), half))
}

// follow copies the pipe into the capture for as long as anything holds it open.
// The returned function waits until all that an ended command wrote has arrived.
func (c *capture) follow(pipe *os.File) (settle func()) {
	settled := make(chan struct{})
	go func() {
		defer pipe.Close()
		buffer := make([]byte, 32<<10)
		source := struct{ io.Reader }{pipe}
		if _, err := io.CopyBuffer(c, source, buffer); !errors.Is(err, os.ErrDeadlineExceeded) {
			close(settled)
			return
		}
		// A child holds the pipe. Take what is in it now, and then keep it from filling up.
		_ = pipe.SetReadDeadline(time.Time{})
		if raw, err := pipe.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) {
				for range 32 {
					n, _ := syscall.Read(int(fd), buffer)
					if n <= 0 {
						return
					}
					_, _ = c.Write(buffer[:n])
				}
			})
		}
		close(settled)
		_, _ = io.CopyBuffer(c, source, buffer)
	}()
	return func() {
		_ = pipe.SetReadDeadline(time.Now().Add(lingering))
		<-settled
	}
}
