package plain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/app"
)

// Converse runs one turn for each line, after first if that is given. Ctrl-C
// ends a turn or, between turns, the conversation. Unless a person is
// typing, it returns the error of the last turn that failed.
func Converse(ctx context.Context, a *app.App, c *Console, first string, typed bool) (failure error) {
	for line := first; !app.Leaves(line); {
		if line != "" {
			turn, stop := signal.NotifyContext(ctx, os.Interrupt)
			outcome := a.Turn(turn, helve.UserMessage(line))
			stop()
			if outcome.Err != nil {
				a.Emit.Notify(app.Explain(outcome.Err))
			}
			if outcome.Err != nil && !typed && !errors.Is(outcome.Err, context.Canceled) {
				failure = Reported{outcome.Err}
			}
		}
		if typed {
			fmt.Fprint(c.Out, "helve> ")
		}
		waiting, stop := signal.NotifyContext(ctx, os.Interrupt)
		var err error
		line, err = c.ReadLine(waiting)
		stop()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return failure
}

// Reported wraps an error that the user has already been shown.
type Reported struct{ Err error }

func (r Reported) Error() string { return r.Err.Error() }

func (r Reported) Unwrap() error { return r.Err }
