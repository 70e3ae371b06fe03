package catalog

// The figures are those of 2026-12-26. All but Anthropic's are second-hand, and what a server says corrects them.

// Providers are those that helve knows by name. The first is the default.
var Providers = []Provider{
	{
		Name: "anthropic", Title: "Anthropic", BaseURL: AnthropicURL, API: "messages", Model: "claude-sonnet-5-6",
		KeyEnv: "ANTHROPIC_API_KEY", TokenEnv: "ANTHROPIC_AUTH_TOKEN", URLEnv: "ANTHROPIC_BASE_URL",
		Site: "platform.claude.com", Original: true,
	},
	{
		Name: "openai", Title: "OpenAI", BaseURL: OpenAIURL, Model: "gpt-6.2-sol",
		KeyEnv: "OPENAI_API_KEY", URLEnv: "OPENAI_BASE_URL", Site: "platform.openai.com", Original: true,
	},
	{
		Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com/anthropic", API: "messages",
		KeyEnv: "DEEPSEEK_API_KEY", Model: "deepseek-flash",
		ChatPath: "/v1", Site: "api-docs.deepseek.com", Original: true,
	},
	{
		Name: "kimi", Title: "Kimi", BaseURL: "https://api.moonshot.ai/anthropic", API: "messages",
		KeyEnv: "MOONSHOT_API_KEY", Auth: "bearer", Model: "kimi-k3.1-pro",
		ChatPath: "/v1", Site: "platform.moonshot.ai", Original: true,
	},
	{
		Name: "glm", Title: "GLM", BaseURL: "https://api.z.ai/api/anthropic", API: "messages",
		KeyEnv: "ZAI_API_KEY", OtherKeyEnv: "ZHIPU_API_KEY", Auth: "bearer", Model: "glm-5.4",
		ChatPath: "/api/paas/v4", Site: "docs.z.ai", Original: true,
	},
	{
		Name: "minimax", Title: "MiniMax", BaseURL: "https://api.minimax.io/anthropic", API: "messages",
		KeyEnv: "MINIMAX_API_KEY", Model: "MiniMax-M4",
		ChatPath: "/v1", Site: "platform.minimax.io", Original: true,
	},
	{
		Name: "qwen", Title: "Qwen", BaseURL: "https://dashscope-intl.aliyuncs.com/apps/anthropic", API: "messages",
		KeyEnv: "DASHSCOPE_API_KEY", Model: "qwen3.8-max",
		ChatPath: "/compatible-mode/v1", Site: "alibabacloud.com/help/en/model-studio", Original: true,
	},
	{
		Name: "openrouter", Title: "OpenRouter", BaseURL: "https://openrouter.ai/api", API: "messages",
		KeyEnv: "OPENROUTER_API_KEY", Auth: "bearer", Model: "anthropic/claude-sonnet-5.5",
		Site: "openrouter.ai/models", Original: true,
	},
	{
		Name: "ollama", Title: "Ollama", BaseURL: "http://localhost:11434", API: "messages",
		Local: true, Site: "ollama.com/library", Original: true,
	},
	{
		Name: "llamacpp", Title: "llama.cpp", BaseURL: "http://localhost:8080", API: "messages", Model: "default",
		Local: true, Original: true,
	},
	{
		Name: "lmstudio", Title: "LM Studio", BaseURL: "http://127.0.0.1:1234/v1", API: "chat",
		Local: true, Site: "lmstudio.ai/models",
	},
	{
		Name: "gemini", Title: "Gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", API: "chat",
		KeyEnv: "GEMINI_API_KEY", Model: "gemini-3.8-flash", Site: "ai.google.dev",
	},
	{
		Name: "kimi-cn", Title: "Kimi (China)", BaseURL: "https://api.moonshot.cn/anthropic", API: "messages",
		KeyEnv: "MOONSHOT_API_KEY", Auth: "bearer", Model: "kimi-k3.1-pro",
		ChatPath: "/v1", Site: "platform.moonshot.cn",
	},
	{
		Name: "kimi-coding", Title: "Kimi (subscription)", BaseURL: "https://api.kimi.com/coding", API: "messages",
		KeyEnv: "KIMI_API_KEY", Auth: "bearer", Model: "k3", Site: "kimi.com/code",
	},
	{
		Name: "glm-cn", Title: "GLM (China)", BaseURL: "https://open.bigmodel.cn/api/anthropic", API: "messages",
		KeyEnv: "ZHIPU_API_KEY", OtherKeyEnv: "ZAI_API_KEY", Auth: "bearer", Model: "glm-5.4",
		ChatPath: "/api/paas/v4", Site: "docs.bigmodel.cn",
	},
	{
		Name: "minimax-cn", Title: "MiniMax (China)", BaseURL: "https://api.minimaxi.com/anthropic", API: "messages",
		KeyEnv: "MINIMAX_API_KEY", Model: "MiniMax-M4", ChatPath: "/v1", Site: "platform.minimaxi.com",
	},
	{
		Name: "qwen-cn", Title: "Qwen (China)", BaseURL: "https://dashscope.aliyuncs.com/apps/anthropic", API: "messages",
		KeyEnv: "DASHSCOPE_API_KEY", Model: "qwen3.8-max",
		ChatPath: "/compatible-mode/v1", Site: "help.aliyun.com/zh/model-studio",
	},
	{
		Name: "bedrock", Title: "Amazon Bedrock", API: "messages",
		BaseURL: "https://bedrock-mantle.${AWS_REGION}.api.aws/anthropic",
		KeyEnv:  "AWS_BEARER_TOKEN_BEDROCK", Auth: "bearer", Model: "anthropic.claude-sonnet-5-6",
		ChatPath: "/v1", Site: "console.aws.amazon.com/bedrock",
	},
	{
		Name: "azure", Title: "Azure OpenAI", API: "responses",
		BaseURL: "https://${AZURE_OPENAI_RESOURCE}.openai.azure.com/openai/v1",
		KeyEnv:  "AZURE_OPENAI_API_KEY", Model: "gpt-6.2-sol", Site: "ai.azure.com",
	},
	{
		Name: "foundry", Title: "Microsoft Foundry", API: "messages",
		BaseURL: "https://${ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic",
		KeyEnv:  "ANTHROPIC_FOUNDRY_API_KEY", Model: "claude-sonnet-5-6", Site: "ai.azure.com",
	},
	{
		Name: "xai", Title: "xAI", BaseURL: "https://api.x.ai/v1", API: "responses",
		KeyEnv: "XAI_API_KEY", Model: "grok-4.7", Site: "docs.x.ai",
	},
	{
		Name: "groq", Title: "Groq", BaseURL: "https://api.groq.com/openai/v1", API: "chat",
		KeyEnv: "GROQ_API_KEY", Site: "console.groq.com/docs/models",
	},
}

// models are those that helve knows by name. A figure that is left out is unknown.
var models = []Model{
	{
		ID: "claude-opus-5-6", Family: Claude, Window: 1_000_000, Output: 128_000,
		Price: &Price{Input: 4, Output: 20, CacheRead: 0.20, CacheWrite: 5},
	},
	{
		ID: "claude-sonnet-5-6", Family: Claude, Window: 1_000_000, Output: 128_000,
		Price: &Price{Input: 2, Output: 10, CacheRead: 0.10, CacheWrite: 2.5},
	},
	{
		ID: "claude-fable-5-2", Family: Claude, Window: 1_000_000, Output: 128_000,
		Price: &Price{Input: 8, Output: 40, CacheRead: 0.20, CacheWrite: 10},
	},
	{
		ID: "claude-haiku-5-5", Family: Claude, Window: 1_000_000, Output: 128_000,
		Price: &Price{Input: 0.10, Output: 0.50, CacheRead: 0.01, CacheWrite: 0.125, longPrompt: 100_000, longFactor: 5},
	},
	{ID: "claude-sonnet-5-5", Family: Claude, Window: 1_000_000, Output: 128_000},
	{ID: "claude-opus-5-5", Family: Claude},
	{ID: "gpt-6.2-sol", Window: 1_000_000, Output: 128_000},
	{ID: "deepseek-flash", Family: KeepsThinking, Window: 1_000_000, Output: 384_000},
	{ID: "deepseek-v4-pro", Family: KeepsThinking},
	{ID: "kimi-k3.1-pro", Family: KeepsThinking, Window: 1_000_000, Output: 128_000},
	{ID: "k3", Family: KeepsThinking},
	{ID: "glm-5.4", Window: 1_000_000, Output: 128_000},
	{ID: "MiniMax-M4", Window: 1_000_000, Output: 256_000},
	{ID: "qwen3.8-max", Window: 1_000_000, Output: 64_000},
	{ID: "gemini-3.8-flash", Family: Gemini},
	{ID: "grok-4.7"},
}
