package shell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/sandbox"
)

type job struct {
	*running
	source   string
	ended    chan struct{} // closed once the output has settled too
	stopped  atomic.Bool
	reported atomic.Bool
}

// A Job describes a command in the background.
type Job struct {
	ID      int
	Command string
	// State is "running", "stopped", or how it ended.
	State string
}

// Running is the state of a job that has not ended.
const Running = "running"

func (j *job) state() string {
	select {
	case <-j.ended:
		if j.stopped.Load() {
			return "stopped"
		}
		return "ended: " + j.ending()
	default:
		return Running
	}
}

// StartJob runs source in the background, and returns its id.
func (s *Shell) StartJob(ctx context.Context, source string) (int, error) {
	r, err := s.start(sandbox.PolicyOf(ctx), Bash(source), func(string) {})
	if err != nil {
		return 0, err
	}
	j := &job{running: r, source: source, ended: make(chan struct{})}
	go func() {
		<-r.Done
		r.settle()
		close(j.ended)
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = append(s.jobs, j)
	return len(s.jobs), nil
}

func (s *Shell) allJobs() []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.jobs)
}

// ReadJob returns a job's state and its output since the last read, after ending it if stop is set.
func (s *Shell) ReadJob(id int, stop bool) (helve.Result, error) {
	jobs := s.allJobs()
	if id < 1 || id > len(jobs) {
		return helve.Result{}, fmt.Errorf("there is no job %d; this run has started %d. bash with background starts one, and gives its id", id, len(jobs))
	}
	j := jobs[id-1]
	if stop {
		j.stopped.CompareAndSwap(false, j.state() == Running)
		j.Stop()
		<-j.ended
	}
	state := j.state()
	output := cmp.Or(strings.TrimRight(j.output.take(false), "\n"), "(no new output)")
	result := helve.Result{Text: output}
	if j.reported.Store(state != Running); state != Running && !j.stopped.Load() {
		result = s.result(j.running, output)
	}
	result.Text = fmt.Sprintf("Job %d: %s\n%s", id, state, result.Text)
	return result, nil
}

// Jobs lists every job of the run.
func (s *Shell) Jobs() []Job {
	var list []Job
	for i, j := range s.allJobs() {
		list = append(list, Job{i + 1, j.source, j.state()})
	}
	return list
}

// NewlyEnded lists the jobs whose end the model has not heard of, once.
func (s *Shell) NewlyEnded() []Job {
	jobs := s.Jobs()
	all := s.allJobs()
	return slices.DeleteFunc(jobs, func(j Job) bool { return j.State == Running || all[j.ID-1].reported.Swap(true) })
}
