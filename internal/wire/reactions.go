package wire

import (
	"net/http"

	"github.com/helve/helve/internal/history"
)

// Habits are what an endpoint demands of a request. Most are learned from its refusals.
type Habits struct {
	history.Options
	// MaxTokens, if set, is the longest reply that may be asked for.
	MaxTokens int
}

// A verdict says what to do about a failure that no change to the request mends.
type verdict int

const (
	// A lasting failure ends the run.
	lasting verdict = iota + 1
	// An outage is waited out.
	outage
	// A fault gets a few more tries. Each may cost tokens, and the request itself may be the cause.
	fault
	// A full context is handed back, for compaction.
	full
)

// A reaction is one row of the table: the server said this, so do that.
type reaction struct {
	status func(int) bool
	// A failure must match every pattern in says, and must not match unless.
	// The patterns look for the thing that a server names, because no two word a refusal alike.
	says   []string
	unless string

	// A row has either a verdict, or a remedy and the words that tell the user of it.
	verdict verdict
	remedy  func(*Habits, rejection)
	trying  string
	// A remedy is tried once for a request, unless it goes a step further each time.
	repeats bool
}

func anyStatus(int) bool { return true }

// badRequest includes 0 because an error in mid-stream often has no status.
func badRequest(status int) bool {
	return status == 0 || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
}

func clientError(status int) bool {
	return status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
}

func unstated(status int) bool { return status == 0 }

func serverError(status int) bool { return status == 0 || status >= 500 }

// notRateLimit is for what local servers and gateways report with any status at all.
func notRateLimit(status int) bool { return status != http.StatusTooManyRequests }

func tooLarge(status int) bool { return status == http.StatusRequestEntityTooLarge }

// These are the things that several rows look for.
const (
	image    = `image|multi-?modal|\bvision|mmproj|图片|图像`
	thinking = `thinking|reasoning|thought.?signature`
	demanded = `(passed|sent|pass|send).{0,20} back|missing|required|requires|expected .?thinking|` +
		`must (be |start|contain|include)|回传`
	outputLimit = `(max(imum)?.?(completion|output|new)?.?tokens|(output|completion).tokens?\b)`
	excessive   = `too (many|large|big|high|long)|exceed|at most|more than|less than|up to|maximum|\bmax\b|limit|afford|range|` +
		`[<>]|between|超过|超出|过大|过多|范围`
	unsupported = `not support|n't support|unsupported|not (a )?multi-?modal|no \w* ?support|missing data|mmproj|` +
		`not (allowed|permitted|accept|enabled)|text.only|only supports?|不支持`
	unknownField = `unknown|unrecogni[sz]ed|unsupported|not support|extra|not (permitted|allowed)|unexpected|instead`
	temporary    = `temporar|try again (later|in|shortly)|retry later|timed? ?out|overload|unavailable|busy|` +
		`please retry|稍后|繁忙|` + throttled
	contextIsFull = `(prompt|input|conversation) (is |was )?too long|prompt exceeds max|exceeded model token limit|` +
		`context.(window|length|size|limit)|range of input length|maximum number of tokens allowed|` +
		`maximum prompt length|reduce the length of the messages|maximum allowed input length|上下文.*超|超.*上下文`
	spent = `spend(ing)?.limit|insufficient.{0,12}(quota|credit|fund|balance)|(no|credit|account|out of|spent) balance|` +
		`(balance|credits?).{0,20}(insufficient|low|exhaust|enough|zero|deplet|spent|negative|used up|empty|run out)|` +
		`out of credit|arrear|余额|欠费|billing_(error|hard_limit|not_active)|exceeded_current_quota|code=(1008|1113|1308)\b`
	unnamedField = `(unknown|unrecogni[sz]ed|extra|unexpected) (field|param|argument|input|propert|key)`
	throttled    = `rate.?limit|throttl|too many requests|限流`
	forbidden    = `invalid_prompt|bio_policy|policy_violation|data_residency_mismatch`
)

// reactions is read from the top. The first row that matches, and that has a verdict or changes the request, is taken.
var reactions = []reaction{
	// Waiting mends none of these.
	{status: anyStatus, says: []string{spent}, unless: `try again in|#token-limit`, verdict: lasting},
	{status: anyStatus, says: []string{forbidden}, verdict: lasting},

	// The request is too large. A bound on the reply alone comes first, because it may mention the context too.
	{
		status: badRequest, says: []string{outputLimit + `\W*(must|should) be (less|at most|<|between)`}, unless: `input|prompt`,
		remedy: namedOutputLimit, trying: "with a lower limit on the reply", repeats: true,
	},
	{status: notRateLimit, says: []string{contextIsFull}, verdict: full},
	{status: tooLarge, remedy: fewerImagesIfBulky, trying: "with fewer images", repeats: true},
	{
		status: notRateLimit, says: []string{image, excessive}, unless: temporary,
		remedy: fewerImages, trying: "with fewer images", repeats: true,
	},
	{status: tooLarge, verdict: full},
	{
		status: notRateLimit, says: []string{outputLimit, excessive}, unless: temporary,
		remedy: namedOutputLimit, trying: "with a lower limit on the reply", repeats: true,
	},
	{
		status: badRequest, says: []string{outputLimit, excessive}, unless: unknownField,
		remedy: halfOutputLimit, trying: "with a lower limit on the reply", repeats: true,
	},
	{status: notRateLimit, says: []string{`exceeds the limit of \d`}, unless: image + "|" + outputLimit, verdict: full},

	// The model cannot see, or one image is at fault.
	{
		status: notRateLimit, says: []string{image, unsupported}, unless: temporary + `|format|media.type`,
		remedy: noImages, trying: "without images",
	},
	{
		status: clientError, says: []string{image}, unless: temporary,
		remedy: refuseImages, trying: "without the images that it may mean", repeats: true,
	},

	// The server wants more of the earlier thinking, or less.
	{
		status: badRequest, says: []string{thinking, `modified|altered|unchanged|as they were`},
		remedy: forgetThinking, trying: "without the earlier thinking",
	},
	{status: badRequest, says: []string{thinking, demanded}, remedy: keepThinking, trying: "with the earlier thinking"},
	{
		status: badRequest, says: []string{`signature`}, unless: `invalid|corrupt|not valid`,
		remedy: fillSignatures, trying: "with a stand-in for lost signatures",
	},
	{
		status: badRequest, says: []string{thinking, demanded}, unless: `signature`,
		remedy: fillThinking, trying: "with a stand-in for lost thinking",
	},
	{
		status: badRequest, says: []string{`signature|bound to a different|encrypted.content|cannot be modified`},
		remedy: forgetThinking, trying: "without the earlier thinking",
	},

	// The server's template is strict about the history.
	{
		status: notRateLimit, says: []string{`(call|tool.?use)s?(\W*\d*\W*|_)ids?\b|\bids?\b.*\b(9|nine)\b`},
		unless: temporary, remedy: shortIDs, trying: "with call ids of nine characters",
	},
	{
		status: notRateLimit, unless: temporary,
		says:   []string{`\buser\b.*\b(tool|function)|\b(tool|function).*\buser\b|alternate|(message|role)s?.order`},
		remedy: replyAfterResults, trying: "with a reply after each result",
	},

	// The request can do without these fields.
	optional("cache_control", `cache_control|prompt caching`),
	optional("eager_input_streaming", `eager_input_streaming`),
	optional("prompt_cache_key", `prompt_cache_key`),
	optional("stream_options", `stream_options|include_usage`),
	optional("temperature", `temperature`),
	optional("effort", `effort|output_config`),
	optional("reasoning.summary", `summary|summaries`),
	optional("reasoning.encrypted_content", `\binclude\b|encrypted.content`),
	optional("reasoning_details", `reasoning_details`),
	optional("reasoning_content", `reasoning_content`),
	optional("reasoning", `\breasoning\b`),
	optional("extra_content", `extra_content`),
	optional("phase", `\bphase\b`),
	optional("thinking", `thinking|adaptive`),
	optional("parallel_tool_calls", `parallel|tool_choice`),
	optional("stop", `\bstop(_sequences)?\b`),
	optional("max_tokens", `max_tokens`),
	optional("max_completion_tokens", `max_completion_tokens`),
	optional("max_output_tokens", `max_output_tokens`),
	// A server may refuse a field without naming it. These two are the least known.
	optional("prompt_cache_key", unnamedField),
	optional("eager_input_streaming", unnamedField),

	// Nothing in the request can be changed, so the kind of failure decides.
	{status: unstated, says: []string{`api.?key|unauthori[sz]ed|authenticat`}, unless: temporary, verdict: lasting},
	{status: serverError, says: []string{`jinja|template|(failed|unable) to parse|error parsing`}, verdict: fault},
	{status: serverError, says: []string{temporary}, verdict: outage},
	{status: badRequest, says: []string{throttled}, verdict: outage},
	{status: func(s int) bool { return s == 0 || s == http.StatusNotImplemented }, verdict: fault},
	{status: badRequest, says: []string{`temporar|try again later|please retry|overload|稍后|繁忙`}, verdict: fault},
	{status: clientError, verdict: lasting},
	{status: anyStatus, verdict: outage},
}

// optional is the row that leaves a field out once a refusal names it.
func optional(field, says string) reaction {
	drop := func(h *Habits, _ rejection) { h.Drop(field) }
	return reaction{status: badRequest, says: []string{says}, remedy: drop, trying: "without " + field}
}

func (r reaction) matches(e *Error) bool {
	if !r.status(e.Status) {
		return false
	}
	for _, pattern := range r.says {
		if !e.Says(pattern) {
			return false
		}
	}
	return r.unless == "" || !e.Says(r.unless)
}
