package transport

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
)

// The HTTP headers of streamable HTTP.
const (
	HeaderSession   = "Mcp-Session-Id"
	HeaderRevision  = "Mcp-Protocol-Version"
	HeaderLastEvent = "Last-Event-Id"

	headerMethod = "Mcp-Method"
	headerName   = "Mcp-Name"
)

// modernHeaders mirrors the fields that a modern request repeats in its headers.
func modernHeaders(m *Message) http.Header {
	header := http.Header{HeaderRevision: {m.Meta().Text(MetaRevision)}, headerMethod: {m.Method}}
	if name, ok := subject(m); ok {
		header.Set(headerName, encodeHeader(name))
	}
	return header
}

// subject returns what the request is about, for the methods that mirror it.
func subject(m *Message) (string, bool) {
	switch m.Method {
	case "tools/call", "prompts/get":
		return m.Params.Text("name"), true
	case "resources/read":
		return m.Params.Text("uri"), true
	case "tasks/get", "tasks/update", "tasks/cancel":
		return m.Params.Text("taskId"), true
	}
	return "", false
}

// CheckHeaders reports how the headers of a modern request differ from its body.
func CheckHeaders(header http.Header, m *Message) error {
	if err := checkHeader(header, HeaderRevision, m.Meta().Text(MetaRevision), false); err != nil {
		return err
	}
	if err := checkHeader(header, headerMethod, m.Method, false); err != nil {
		return err
	}
	if name, ok := subject(m); ok {
		return checkHeader(header, headerName, name, true)
	}
	return nil
}

func checkHeader(header http.Header, name, want string, encoded bool) error {
	values := header.Values(name)
	if len(values) != 1 {
		return fmt.Errorf("the request needs one %s header", name)
	}
	got, valid := values[0], true
	if encoded {
		got, valid = decodeHeader(got)
	}
	if !valid || got != want {
		return fmt.Errorf("the %s header says %q, but the body says %q", name, values[0], want)
	}
	return nil
}

const base64Prefix, base64Suffix = "=?base64?", "?="

func unfitForHeader(r rune) bool { return r < ' ' || r > '~' }

func cutBase64(value string) (string, bool) {
	value, prefixed := strings.CutPrefix(value, base64Prefix)
	value, suffixed := strings.CutSuffix(value, base64Suffix)
	return value, prefixed && suffixed
}

func encodeHeader(value string) string {
	if _, ambiguous := cutBase64(value); !ambiguous && !strings.ContainsFunc(value, unfitForHeader) && strings.TrimSpace(value) == value {
		return value
	}
	return base64Prefix + base64.StdEncoding.EncodeToString([]byte(value)) + base64Suffix
}

func decodeHeader(value string) (text string, valid bool) {
	inner, encoded := cutBase64(value)
	if !encoded {
		return value, !strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unfitForHeader(r) })
	}
	decoded, err := base64.StdEncoding.DecodeString(inner)
	return string(decoded), err == nil
}
