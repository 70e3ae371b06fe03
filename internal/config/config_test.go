package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/files"
	. "github.com/helve/helve/internal/testenv"
)

type sources struct {
	flags                     Values
	dotenv, env, project, own string
}

func (c sources) load(t *testing.T) (*Settings, error) {
	dir := Isolate(t)
	Write(t, dir, ".env", c.dotenv, ".helve/config.toml", c.project)
	Write(t, files.Config(), "config.toml", c.own)
	for entry := range strings.FieldsSeq(c.env) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return Load(dir, c.flags)
}

func TestWhichKeyGoesWhere(t *testing.T) {
	const deepseek = "provider = 'DeepSeek'\napi_key = 'own'\nmodel = 'own-model'\n"
	for _, c := range []struct {
		sources
		want string
	}{
		{sources{env: "ANTHROPIC_API_KEY=k ANTHROPIC_AUTH_TOKEN=t OPENAI_API_KEY=o"}, "anthropic k/ claude-sonnet-5-6"},
		{sources{dotenv: "ANTHROPIC_AUTH_TOKEN=t", env: "ANTHROPIC_API_KEY=k MODEL_ID=m"}, "anthropic /t m"},
		{sources{env: "OPENAI_API_KEY=o MODEL_ID=m"}, "openai o/ m"},
		{sources{env: "ANTHROPIC_API_KEY=k", own: deepseek}, "deepseek own/ own-model"},
		{sources{flags: Values{Provider: "kimi"}, env: "ANTHROPIC_API_KEY=k", own: deepseek}, "kimi / kimi-k3.1-pro"},
		{sources{flags: Values{Provider: "ollama"}, own: "api_key = 'own'"}, "ollama / "},
		{sources{flags: Values{Provider: "mine"}, env: "MY_KEY=k", own: "[providers.mine]\nbase_url = 'https://h'\nkey_env = 'MY_KEY'"}, "mine k/ "},
		{sources{dotenv: "\ufeff# 注\r\nnot a setting\r\nA=\"open\r\n export anthropic_api_key = 'k' # c\r\nBASE=m\r\nMODEL_ID=${BASE}1\r\n"}, "anthropic k/ m1"},
		{sources{dotenv: "ANTHROPIC_API_KEY=your_key_here\nMODEL_ID=m", env: "ANTHROPIC_API_KEY=k"}, "anthropic k/ m"},
		{sources{dotenv: "ANTHROPIC_API_KEY=sk-ant-...\nOPENAI_API_KEY=o"}, "openai o/ gpt-6.2-sol"},
		{sources{dotenv: "ANTHROPIC_API_KEY=你的密钥\nANTHROPIC_AUTH_TOKEN=t"}, "anthropic /t claude-sonnet-5-6"},
		{sources{dotenv: "DEEPSEEK_API_KEY=xxxx", own: deepseek}, "deepseek own/ own-model"},
		{sources{dotenv: "ANTHROPIC_API_KEY=xxxx\nANTHROPIC_BASE_URL=http://localhost:1"}, "anthropic xxxx/ claude-sonnet-5-6"},
		{sources{flags: Values{Provider: "glm"}, env: "ZHIPU_API_KEY=z"}, "glm z/ glm-5.4"},
		{sources{flags: Values{Provider: "gemini"}, dotenv: "GEMINI_API_KEY=g"}, "gemini g/ gemini-3.8-flash"},
		{sources{flags: Values{Provider: "xai"}, env: "XAI_API_KEY=x", own: "[providers.xai]\nbase_url = 'https://h'"}, "xai / "},
		{sources{dotenv: "ANTHROPIC_API_KEY=\nMODEL_ID= # later", env: "ANTHROPIC_API_KEY=k MODEL_ID=m"}, "anthropic k/ m"},
	} {
		s, err := c.load(t)
		Must(t, err)
		Equal(t, fmt.Sprintf("%s %s/%s %s", s.Provider, s.APIKey, s.AuthToken, s.Model), c.want)
	}
}

func TestMistakesNameTheirPlaceAndNoSecret(t *testing.T) {
	const key = "api_key = 'private'\n"
	for want, c := range map[string]sources{
		`config.toml:2: unknown key "mdl"`:                 {own: key + "mdl = 'm'"},
		"config.toml:2: this value must be a whole number": {own: key + "max_tokens = 'many'"},
		"config.toml:3: permission_mode":                   {own: key + "\npermission_mode = 'yolo'"},
		`config.toml:2: "soon" is not a duration`:          {own: key + "stream_idle_timeout = 'soon'"},
		"temperature: 3 is not":                            {own: key + "temperature = 3"},
		"no-break":                                         {own: key + "model\u00a0= 'm'"},
		"config.toml:2: this line holds a curly quote":     {own: key + "model = “m”"},
		".env: line 2":                                     {dotenv: "A=1\nANTHROPIC_API_KEY=\"private"},
		"curly quote":                                      {dotenv: "ANTHROPIC_API_KEY=“private”"},
		"ANTHROPIC_BASE_URL in the environment":            {env: "ANTHROPIC_BASE_URL=localhost:8080"},
		"config.toml:2: \"nobody\"":                        {own: key + "provider = 'nobody'"},
		"--provider":                                       {flags: Values{Provider: "nobody"}},
	} {
		_, err := c.load(t)
		Contains(t, fmt.Sprint(err), want, "!private")
	}
}

func TestAProjectCanRestrictAtOnceAndWidenOnlyWithTrust(t *testing.T) {
	s, err := sources{own: "token_budget = 10\ndeny = ['a']", project: "deny = ['b']\nallow = ['bash']\nnetwork = true\nsandbox = 'off'\n" +
		"permission_mode = 'full'\ntoken_budget = 99\nbase_url = 'https://elsewhere.example'"}.load(t)
	Must(t, err)
	summary := func() string {
		return fmt.Sprintln(s.Deny, s.Allow, *s.Network, s.Sandbox, s.PermissionMode, s.TokenBudget, s.BaseURL)
	}
	Equal(t, summary(), "[b a] [] false auto auto 10 https://api.anthropic.com\n")
	Must(t, s.Untrusted[0].Grant())
	s, err = Load(s.Dir, Values{})
	Must(t, err)
	Equal(t, summary(), "[b a] [bash] true off full 99 https://elsewhere.example\n")

	s, err = sources{project: "permission_mode = 'ask'"}.load(t)
	Must(t, err)
	Equal(t, fmt.Sprint(s.PermissionMode, s.Untrusted), "ask[]")
}

func TestOnlyLoopbackNeedsNoTrust(t *testing.T) {
	for base, trusted := range map[string]bool{
		"http://localhost:1": true, "http://[::1]:1/": true, "https://api.anthropic.com/": true,
		"http://localhost.example": false, "http://127.0.0.1@host.example": false,
	} {
		s, err := sources{dotenv: "ANTHROPIC_BASE_URL=" + base, env: "ANTHROPIC_API_KEY=k"}.load(t)
		Must(t, err)
		Equal(t, s.Ready() == nil, trusted)
	}
}

func TestPlaceholdersAreToldFromKeys(t *testing.T) {
	for _, key := range []string{"your_api_key_here", "<key>", "sk-ant-api03-XXXXXXXX", "sk-ant-", "CHANGEME", "sk-***", "API_KEY"} {
		Equal(t, isPlaceholder(key), true)
	}
	for _, key := range []string{"sk-ant-api03-aZ9xxxQ1w2e3r4t5y6-here-Kk", "from-file", "ollama", "3f2a.Zx81", "k1"} {
		Equal(t, isPlaceholder(key), false)
	}
	s, err := sources{dotenv: "ANTHROPIC_API_KEY=your_key_here"}.load(t)
	Must(t, err)
	Contains(t, fmt.Sprint(s.Ready()), "no API key", ".env is still a placeholder")
}

func TestAnotherProgramsKeyHidesNoDotenvFurtherUp(t *testing.T) {
	dir := Isolate(t)
	Write(t, dir, ".git/HEAD", "", ".env", "ANTHROPIC_API_KEY=k", "web/.env", "GEMINI_API_KEY=g\nOPENAI_API_KEY=xxxx")
	s, err := Load(dir+"/web", Values{})
	Must(t, err)
	Equal(t, s.APIKey, "k")
}

func TestHostedPresetsNeedOnlyTheirKey(t *testing.T) {
	for _, name := range strings.Fields("kimi kimi-cn glm glm-cn minimax minimax-cn qwen qwen-cn openrouter gemini xai") {
		s, err := sources{flags: Values{Provider: name, APIKey: "k"}}.load(t)
		Must(t, err)
		Must(t, s.Ready())
		Equal(t, catalog.Find(s.Model).ReplyLimit(s.BaseURL), 32_000)
	}
}

func TestARegionBecomesOnlyOnePartOfAHost(t *testing.T) {
	for region, want := range map[string]string{"us-east-1": "<nil>", "": "needs AWS_REGION", "a.example/": "needs AWS_REGION"} {
		s, err := sources{flags: Values{Provider: "bedrock", APIKey: "k"}, env: "AWS_REGION=" + region}.load(t)
		Must(t, err)
		Contains(t, fmt.Sprint(s.Ready()), want)
	}
}
