package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
)

// open sends a request and returns the body of a successful answer.
func (c *Client) open(ctx context.Context, method, path string, body any, header http.Header) (io.ReadCloser, error) {
	address, err := c.address()
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&content)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://"+address.Host+"/v1"+path, &content)
	if err != nil {
		return nil, err
	}
	if header != nil {
		req.Header = header
	}
	req.Header.Set("Authorization", "Bearer "+address.Secret)
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, brokenOff(ctx, err)
	}
	// A killed daemon leaves its file behind, and its port may be another's by now.
	if resp.Header.Get("Perch-Control") == "" {
		_ = resp.Body.Close()
		return nil, ErrNotRunning
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		reason, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		return nil, parseRefusal(reason)
	}
	return resp.Body, nil
}

// brokenOff explains a request that got no whole answer.
func brokenOff(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var netErr net.Error
	if errors.As(err, &netErr) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrNotRunning
	}
	return fmt.Errorf("reading the daemon's answer: %w", err)
}

func (c *Client) post(ctx context.Context, path string, body any) error {
	return stream(ctx, c, http.MethodPost, path, body, func(json.RawMessage) {})
}

// stream hands each JSON value of the answer to receive.
func stream[T any](ctx context.Context, c *Client, method, path string, body any, receive func(T)) error {
	answer, err := c.open(ctx, method, path, body, nil)
	if err != nil {
		return err
	}
	defer answer.Close()
	decoder := json.NewDecoder(answer)
	for {
		var value T
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return brokenOff(ctx, err)
		}
		receive(value)
	}
}

func fetch[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	var answer T
	err := stream(ctx, c, method, path, body, func(value T) { answer = value })
	return answer, err
}
