package transport

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func printing(text string) string {
	return fmt.Sprintf(`{"text":%s,"huge":%t}`, Quote(text), strings.Contains(text, "HUGE"))
}

// inBackground makes a call, and returns once the transport waits for its answer.
func (l *link) inBackground(ctx context.Context, id string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := l.Send(ctx, message(id, "print", printing(`{"jsonrpc":"2.0","method":"arrived"}`)))
		done <- err
	}()
	await(l.t, l.messages)
	return done
}

func TestStdioKeepsDigitsOrderAndUnknownFields(t *testing.T) {
	answer := connect(t, child("puppet")).must("9007199254740993", "echo", "{\"z\":9007199254740993,\"a\":{\r\n\"y\":1.0,\n\"b\":\"\\u00e9<\\n\"}}")
	assert.Equal(t, `{"jsonrpc":"2.0","id":9007199254740993,"result":{"z":9007199254740993,"a":{"y":1.0,"b":"\u00e9<\n"}}}`, string(answer.JSON()))
}

func TestNoiseOnStdoutGoesToTheLog(t *testing.T) {
	l := connect(t, child("puppet"))
	noise := []string{"Listening…", `{"level":"info","id":1}`, "[1, 2]", "[INFO] up", "42"}
	l.must("1", "print", printing(strings.Join(noise, "\r\n")+"\n\n"+result("1")))
	for _, line := range noise {
		assert.Equal(t, "stdout: "+line, await(t, l.logs))
	}
}

func TestFloodOnStderrIsDrained(t *testing.T) {
	l := connect(t, child("puppet"))
	l.must("", "flood", "")
	l.must("1", "echo", "{}")
	for range 10_000 {
		await(t, l.logs)
	}
	assert.Equal(t, "stderr: "+strings.Repeat("x", maxLogLine-len("…"))+"…", await(t, l.logs))
	assert.Equal(t, "stderr: done", await(t, l.logs))
}

var badAnswers = map[string]string{
	"huge, id first":      `{"jsonrpc":"2.0","id":1,"result":{"a":"HUGE"}}`,
	"huge, id last":       `{"result":{"id":2,"a":"HUGE"},"jsonrpc":"2.0","id":1}`,
	"malformed, id first": `{"jsonrpc":"2.0","id":1,"result":{"a":NaN}}`,
	"malformed, id last":  `{"result":{"id":2,"a":NaN},"jsonrpc":"2.0","id":1}`,
}

func TestBadAnswerOnStdioFailsOnlyItsCall(t *testing.T) {
	for name, text := range badAnswers {
		t.Run(name, func(t *testing.T) {
			l := connect(t, child("puppet"))
			other := l.inBackground(l.ctx, "2")
			err := l.try("1", "print", printing(text+"\n"+result("2")))
			require.ErrorAs(t, err, new(*BadMessageError))
			assert.Equal(t, strings.Contains(text, "HUGE"), errors.Is(err, ErrTooLarge))
			assert.NotErrorIs(t, err, ErrNotSent)
			assert.NoError(t, await(t, other))
		})
	}
}

func TestBadItemOfABatchFailsOnlyItsCall(t *testing.T) {
	l := connect(t, child("puppet"))
	other := l.inBackground(l.ctx, "2")
	assert.ErrorContains(t, l.try("1", "print", printing(`[{"jsonrpc":"2.0","id":1,"result":5},`+result("2")+`]`)), "must be an object")
	assert.NoError(t, await(t, other))
}

func TestCancellingTellsTheChildWhy(t *testing.T) {
	l := connect(t, child("puppet"))
	ctx, cancel := context.WithCancelCause(l.ctx)
	done := l.inBackground(ctx, `"a"`)
	assert.ErrorIs(t, l.try(`"a"`, "echo", "{}"), ErrNotSent, "the id is in use")
	cancel(errors.New("never mind"))
	assert.EqualError(t, await(t, done), "never mind")
	assert.Equal(t, `stderr: {"requestId":"a","reason":"never mind"}`, await(t, l.logs))
}

func TestExitFailsCallsWithTheLastOutput(t *testing.T) {
	err := connect(t, child("puppet")).try("1", "exit", "")
	assert.Equal(t, &ExitError{Code: 3, Output: []string{"no API key"}}, err)
}

func TestStdioTimeoutsNameTheirKey(t *testing.T) {
	config := child("puppet")
	config.ReadTimeout = brief
	requireTimeout(t, connect(t, config).try("1", "ignored", ""), "read_timeout")

	config = child("deaf")
	config.WriteTimeout = brief
	l := connect(t, config)
	requireTimeout(t, l.try("1", "echo", printing(strings.Repeat("x", 2<<20))), "write_timeout")
	requireTimeout(t, await(t, l.closed), "write_timeout")

	config = child("puppet")
	config.ConnectTimeout = brief
	requireTimeout(t, connect(t, config).try("1", "initialize", ""), "connect_timeout")

	config.Launcher = func(ctx context.Context, _ Command) (*Process, error) { <-ctx.Done(); return nil, ctx.Err() }
	made, err := New(config)
	require.NoError(t, err)
	requireTimeout(t, made.Start(t.Context()), "connect_timeout")
}
