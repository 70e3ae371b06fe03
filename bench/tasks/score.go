package tasks

import (
	"fmt"
	"io"
	"slices"
	"time"
)

// A result is how one agent did on one task. A task that ran out of time has failed, whatever its files hold.
type result struct {
	passed, timedOut bool
	exitCode         int
	tokens           tokens
	took             time.Duration
}

func (r result) String() string {
	verdict := "FAILED"
	if r.passed {
		verdict = "passed"
	}
	ending := fmt.Sprint("exit ", r.exitCode)
	if r.timedOut {
		ending = "out of time"
	}
	return fmt.Sprintf("%s, %s, %d tokens in, %d out, %.0f s", verdict, ending, r.tokens.in, r.tokens.out, r.took.Seconds())
}

// A score adds up one agent's results on one group of tasks.
type score struct {
	agent, group  string
	tasks, passed int
	// untrue counts the failures that exited 0.
	untrue int
	tokens tokens
	took   time.Duration
}

type scoreboard []*score

func (b *scoreboard) add(agent, group string, r result) {
	at := slices.IndexFunc(*b, func(s *score) bool { return s.agent == agent && s.group == group })
	if at < 0 {
		at = len(*b)
		*b = append(*b, &score{agent: agent, group: group})
	}
	s := (*b)[at]
	s.tasks++
	s.took += r.took
	s.tokens.add(r.tokens)
	if r.passed {
		s.passed++
	} else if r.exitCode == 0 {
		s.untrue++
	}
}

func (b scoreboard) print(out io.Writer) {
	fmt.Fprintln(out, "\n| Agent | Tasks | Passed | Failures that exited 0 | Tokens in | Tokens out | Time |")
	fmt.Fprintln(out, "|---|---|---|---|---|---|---|")
	for _, s := range b {
		fmt.Fprintf(out, "| %s | %s | %d of %d | %d | %d | %d | %.0f s |\n",
			s.agent, s.group, s.passed, s.tasks, s.untrue, s.tokens.in, s.tokens.out, s.took.Seconds())
	}
}
