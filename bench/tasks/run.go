package tasks

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Options say what is measured, and on which model.
type Options struct {
	endpoint   *url.URL
	api, model string
	key        string
	agents     []string
	tasks      []task
	limit      time.Duration
	logs       string
}

// Parse reads the arguments of "bench tasks".
func Parse(args []string) (o Options, err error) {
	flags := flag.NewFlagSet("bench tasks", flag.ExitOnError)
	address := flags.String("url", "", "the endpoint's base `URL`, such as http://localhost:8080")
	keyEnv := flags.String("key-env", "", "the `VARIABLE` that holds the endpoint's key, if it needs one")
	names := flags.String("agents", "helve,pi", "the agents to run")
	only := flags.String("only", "*/*", "run the tasks that match `GLOB`, such as 'unseen/tiny-*'")
	flags.StringVar(&o.api, "api", "messages", "the endpoint's API: messages, chat or responses")
	flags.StringVar(&o.model, "model", "default", "the model's `ID`")
	flags.DurationVar(&o.limit, "limit", 4*time.Minute, "the time limit for one task")
	flags.StringVar(&o.logs, "logs", "", "keep each run's output and traffic in `DIR`")
	_ = flags.Parse(args) // A mistake exits.

	o.endpoint, err = url.Parse(*address)
	if err != nil || o.endpoint.Host == "" {
		return o, errors.New("pass the endpoint as --url http://HOST:PORT")
	}
	if piAPIs[o.api] == "" {
		return o, fmt.Errorf("--api: %q is not one of messages, chat, responses", o.api)
	}
	o.key = os.Getenv(*keyEnv)
	if *keyEnv != "" && o.key == "" {
		return o, fmt.Errorf("--key-env: %s is not set", *keyEnv)
	}
	o.agents = strings.Split(*names, ",")
	for _, name := range o.agents {
		if agents[name] == nil {
			return o, fmt.Errorf("--agents: %q is not one of helve, pi", name)
		}
	}
	o.tasks, err = load(*only)
	if len(o.tasks) == 0 {
		return o, errors.Join(fmt.Errorf("--only: no task matches %q", *only), err)
	}
	return o, nil
}

// Run plays every task with every agent, and prints the results. install returns the path of an agent's program.
func Run(ctx context.Context, o Options, scratch string, install func(agent string) string, out io.Writer) error {
	if err := os.Chmod(scratch, 0o755); err != nil {
		return err
	}
	var board scoreboard
	// One agent plays all of its tasks in a row, so that the server's cache keeps its prompt.
	for _, name := range o.agents {
		program := install(name)
		if err := o.warmUp(ctx, newStage(scratch), name, program); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, t := range o.tasks {
			result, err := o.play(ctx, newStage(scratch), name, program, t)
			if err != nil {
				return fmt.Errorf("%s, %s: %w", name, t.name, err)
			}
			fmt.Fprintf(out, "%-6s %-28s %s\n", name, t.name, result)
			board.add(name, t.group(), result)
		}
	}
	board.print(out)
	return nil
}

// warmUp has the server read the agent's prompt, so that the first task is not charged for that.
func (o Options) warmUp(ctx context.Context, s stage, name, program string) error {
	o.limit = max(o.limit, 5*time.Minute)
	r, err := o.play(ctx, s, name, program, task{name: "warm-up", prompt: "Say OK."})
	if err == nil && r.tokens == (tokens{}) && r.exitCode != 0 {
		return errors.New("the endpoint did not answer; check --url, --api and --model, and see --logs")
	}
	return err
}

func (o Options) play(ctx context.Context, s stage, name, program string, t task) (r result, err error) {
	relay := newRelay(o.endpoint, o.key)
	defer relay.Close()
	if err := s.set(t); err != nil {
		return r, err
	}
	argv, err := agents[name](program, s.home, endpoint{relay.URL + o.endpoint.Path, o.api, o.model})
	if err != nil {
		return r, err
	}
	if err := s.handOver(); err != nil {
		return r, err
	}

	limited, cancel := context.WithTimeout(ctx, o.limit)
	defer cancel()
	var answer, progress bytes.Buffer
	command := s.command(limited, append(argv, t.prompt), "PI_OFFLINE=1", "PI_TELEMETRY=0")
	command.Stdout, command.Stderr = &answer, &progress
	began := time.Now()
	if err := command.Start(); err != nil {
		return r, err
	}
	_ = command.Wait() // The exit code says how it ended.
	r.took, r.exitCode, r.timedOut = time.Since(began), command.ProcessState.ExitCode(), limited.Err() != nil

	relay.Close() // This waits until the last reply has been counted.
	r.tokens = relay.tokens
	r.passed = !r.timedOut && s.judge(ctx, t, answer.String()) == nil
	if o.logs != "" {
		base := filepath.Join(o.logs, name, t.name)
		err = errors.Join(
			write(base+".txt", append(progress.Bytes(), answer.Bytes()...)),
			write(base+".http", relay.traffic.Bytes()))
	}
	return r, errors.Join(err, ctx.Err())
}
