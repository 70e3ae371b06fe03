package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/wire"
)

// advise adds to a failure what the user can do about it.
func advise(s *config.Settings, err error) error {
	address := fmt.Sprintf("%s (from %s)", config.Redacted(s.BaseURL), cmp.Or(s.Sources["base_url"], "the provider "+s.Provider))
	e, answered := errors.AsType[*wire.Error](err)
	_, unsent := errors.AsType[*url.Error](err)
	_, dropped := errors.AsType[*net.OpError](err)
	_, overflowed := wire.Overflow(err)
	var advice string
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case !answered && (unsent || dropped):
		advice = "Check that a server is running at " + address + ", and any proxy in HTTPS_PROXY or HTTP_PROXY."
	case !answered || overflowed:
		return err
	case e.Status == http.StatusUnauthorized && s.KeySource() == "":
		advice = fmt.Sprintf("%s wants a key: set %s.", address, cmp.Or(s.Endpoint.KeyEnv, "api_key in the config"))
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		advice = fmt.Sprintf("Check %s, and that it is meant for %s.", s.KeySource(), address)
	case unknownModel(e, s.Model):
		advice = fmt.Sprintf("The model %q (from %s) is unknown or retired. "+
			"Set MODEL_ID or --model to a current one, such as %s; `helve models` lists them.",
			s.Model, cmp.Or(s.Sources["model"], "the defaults"), cmp.Or(s.Endpoint.Model, "one that the server has"))
	case e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed:
		advice = fmt.Sprintf("Nothing answers at %s. Check the base URL %s.", e.URL, address)
	case e.Says(`max_(completion_|output_)?tokens`):
		advice = "Set a lower --max-tokens."
	default:
		return err
	}
	return fmt.Errorf("%w\n%s", err, advice)
}

func unknownModel(e *wire.Error, model string) bool {
	if e.Status == http.StatusNotFound {
		return e.Says("model|" + regexp.QuoteMeta(strings.ToLower(model)))
	}
	return e.Status == http.StatusBadRequest && e.Says("model") &&
		e.Says("not exist|not found|unknown model|invalid model|not a valid model|retired|deprecated|supported api model")
}
