package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/helve/helve"
)

const (
	// DefaultOutage is how long an outage is waited out.
	DefaultOutage = 30 * time.Minute
	// maxTries is for faults, and for an endpoint that has yet to answer.
	maxTries = 6
	// maxFirstWait is the longest wait before any work is at stake. Whoever started the run is probably still there.
	maxFirstWait = time.Minute
	maxBackoff   = 30 * time.Second
)

// FirstWait is the pause before the second try; it doubles each time. Tests shorten it.
var FirstWait = 500 * time.Millisecond

// An exchange is one request, through all of its tries.
type exchange struct {
	*Endpoint
	request helve.Request
	hints   Hints
	habits  Habits
	body    Body
	// proven says that the endpoint has answered before, so its address and the key are right.
	proven bool

	remedied         map[int]bool
	failures, faults int
	failingSince     time.Time
}

// limited returns the request with the lowest of its limits on the reply.
func (x *exchange) limited(h Habits) helve.Request {
	r := x.request
	r.MaxTokens = min(r.MaxTokens, cmp.Or(h.MaxTokens, r.MaxTokens))
	return r
}

func (x *exchange) run(ctx context.Context) (helve.Message, error) {
	x.body = x.Body(x.limited(x.habits), x.habits, x.hints)
	for {
		reply, begun, err := x.attempt(ctx)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return helve.Message{}, ctx.Err()
		}
		v := judge(err, begun)
		if e, said := errors.AsType[*Error](err); said {
			row := x.react(e)
			if row.remedy != nil {
				x.request.OnRetry(fmt.Sprintf("%v; trying again %s", err, row.trying))
				continue
			}
			if row.verdict == full {
				return reply, overflow{err, e.namedWindow()}
			}
			v = row.verdict
		}
		if err := x.wait(ctx, err, v); err != nil {
			return reply, err
		}
	}
}

// react returns the first row that fits the failure, and applies its remedy if it has one.
func (x *exchange) react(e *Error) reaction {
	for i, row := range reactions {
		if x.remedied[i] && !row.repeats || !row.matches(e) {
			continue
		}
		if row.remedy == nil {
			return row
		}
		habits := x.habits
		row.remedy(&habits, rejection{e, x.limited(habits), x.body.size()})
		// A remedy that leaves the request as it was cannot be what the server meant.
		if body := x.Body(x.limited(habits), habits, x.hints); !body.equal(x.body) {
			x.habits, x.body, x.remedied[i] = habits, body, true
			return row
		}
	}
	return reaction{verdict: lasting}
}

// judge gives the verdict on a failure that the server did not put into words. begun says that a reply had started.
func judge(err error, begun bool) verdict {
	unusable, discarded := errors.AsType[*Unusable](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, overflowed := Overflow(err)
	switch {
	case discarded && !unusable.passing, untrusted, overflowed, errors.Is(err, http.ErrSchemeMismatch):
		return lasting
	case discarded || begun:
		return fault
	}
	return outage
}

// wait pauses before the next try, or returns the error with which to give up.
func (x *exchange) wait(ctx context.Context, failure error, v verdict) error {
	if x.failures == 0 {
		x.failingSince = time.Now()
	}
	x.failures++
	counted := v == fault || !x.proven
	if counted {
		x.faults++
	}
	wrongAddress := !x.proven && x.failures > 1 && unreachable(failure)
	if v == lasting || x.faults == maxTries || wrongAddress {
		return failure
	}

	patience := cmp.Or(x.Outage, DefaultOutage)
	left := patience - time.Since(x.failingSince)
	pause := min(FirstWait<<min(x.failures-1, 16), maxBackoff)
	pause += rand.N(pause/4 + 1)
	if e, said := errors.AsType[*Error](failure); said && e.RetryAfter > 0 {
		if !x.proven && e.RetryAfter > maxFirstWait {
			return fmt.Errorf("%w (it asks for a wait of %s)", failure, e.RetryAfter.Round(time.Second))
		}
		if e.RetryAfter > left {
			return fmt.Errorf("%w (it asks for a wait of %s, and outage_timeout is %s)",
				failure, e.RetryAfter.Round(time.Second), patience)
		}
		pause = max(e.RetryAfter, pause/8)
	}
	if left <= 0 {
		return fmt.Errorf("%w (it has been failing for %s; outage_timeout sets that limit)", failure, patience)
	}
	pause = min(pause, left)

	outlook := fmt.Sprintf("for up to %s more", left.Round(time.Second))
	if counted {
		outlook = fmt.Sprintf("try %d of %d", x.faults+1, maxTries)
	}
	x.request.OnRetry(fmt.Sprintf("%v; retrying in %s (%s)", failure, pause.Round(100*time.Millisecond), outlook))
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// unreachable reports whether no connection was made.
func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}
