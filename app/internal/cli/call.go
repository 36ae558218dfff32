package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"perch/app/control"
)

func (p *program) call() *cobra.Command {
	return p.reports(&cobra.Command{
		Use:   "call SERVER TOOL [JSON]",
		Short: "Call a tool",
		Long: `Call a tool with a JSON object of arguments, or with - to read that from standard input.

It prints the result's text, or with --json the whole result as the server gave it.
Progress goes to standard error, and Ctrl-C cancels the call. If the tool reports
an error, the exit status is 1.`,
		Example: `  perch call files list_allowed_directories
  perch call files read_text_file '{"path": "notes.txt"}'
  perch call files write_file - < arguments.json`,
		Args:              takes("SERVER", "TOOL", "[JSON]"),
		ValidArgsFunction: p.completeServerAndTool,
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments, err := callArguments(args[2:], cmd.InOrStdin())
			if err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			result, err := p.daemon.Call(ctx, args[0], control.Call{Tool: args[1], Arguments: arguments}, p.printProgress)
			if err != nil && ctx.Err() != nil {
				return errors.New("the call was cancelled")
			}
			if err != nil {
				return err
			}
			return p.printResult(result)
		},
	})
}

// callArguments checks the JSON without decoding it, so that no digit is lost.
func callArguments(given []string, stdin io.Reader) (json.RawMessage, error) {
	if len(given) == 0 {
		return json.RawMessage("{}"), nil
	}
	text := []byte(given[0])
	if given[0] == "-" {
		var err error
		if text, err = io.ReadAll(stdin); err != nil {
			return nil, err
		}
	}
	const example = `write one object in single quotes, such as '{"path": "notes.txt"}'`
	var arguments json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &arguments); err != nil {
		return nil, wrongCallf("the arguments are not JSON (%w); %s", err, example)
	}
	if arguments[0] != '{' {
		return nil, wrongCallf("the arguments are not a JSON object; %s", example)
	}
	return arguments, nil
}

func (p *program) printProgress(progress control.Progress) {
	if progress.Total == 0 && progress.Progress < 1 && progress.Message != "" {
		p.err.linef("%s", progress.Message) // such a count only keeps a waiting call alive
		return
	}
	done := strconv.FormatFloat(progress.Progress, 'f', -1, 64)
	if progress.Total > 0 {
		done += "/" + strconv.FormatFloat(progress.Total, 'f', -1, 64)
	}
	p.err.linef("%s", strings.TrimSpace("["+done+"] "+progress.Message))
}

func (p *program) printResult(raw json.RawMessage) (err error) {
	result := gjson.ParseBytes(raw)
	content, structured := result.Get("content").Array(), result.Get("structuredContent")
	switch {
	case p.json:
		err = p.out.json(raw)
	case len(content) == 0 && structured.Exists():
		err = p.out.json(json.RawMessage(structured.Raw))
	case len(content) == 0:
		p.err.linef("The result has no content; --json shows all of it.")
	default:
		for _, block := range content {
			p.out.linef("%s", contentText(block))
		}
	}
	if err == nil && result.Get("isError").Bool() {
		return errReported
	}
	return err
}

// contentText is a block's text or, for what is not text, a line that says what it is.
func contentText(block gjson.Result) string {
	for _, path := range []string{"text", "resource.text"} {
		if text := block.Get(path); text.Exists() {
			return text.String()
		}
	}
	what := cmp.Or(block.Get("uri").Str, block.Get("resource.uri").Str, block.Get("mimeType").Str)
	return "[" + strings.TrimSpace(block.Get("type").Str+" "+what) + "; --json shows it]"
}
