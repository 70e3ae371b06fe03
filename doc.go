// Package helve is the kernel of a coding agent: a loop that remembers, asks
// and acts. Every feature attaches to one of those three from outside.
//
//   - Remember: a [Session] holds the conversation.
//   - Ask: a [Model] writes the next reply.
//   - Act: a [Tool] answers a call, through any middleware.
//
// Packages provider/anthropic and provider/openai supply models, package tools
// supplies the built-in tools, and package cli is the whole helve command.
package helve
