package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzEnvelope(f *testing.F) {
	for _, seed := range []string{
		result(`"a"`), `[1,]`, `{"a":01}`, `-1.5e+3`, `"\ud800\u12"`, "",
		"{\n\"jsonrpc\":\"2.0\",\"method\":\"a\\n\",\"params\":{\"\\u0061\":[1,\r\n{}]},\"extra\":null}",
		`{"jsonrpc":"2.0","id":null,"error":{"code":-1}}`, `{"jsonrpc":"2.0","method":"a","params":{"a":1},"params":null}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseMessage(data)
		if errors.Is(err, errTooDeep) {
			return
		}
		bad, _ := errors.AsType[*BadMessageError](err)
		require.Equal(t, json.Valid(data), bad == nil || bad.Code != CodeParseError)
		if err != nil || !utf8.Valid(data) {
			return
		}
		var want map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(data, &want))
		require.Equal(t, want["id"], m.ID)
		var params map[string]json.RawMessage
		_ = json.Unmarshal(want["params"], &params) // absent params stay nil
		require.Equal(t, params == nil, m.Params == nil)
		for key, value := range params {
			require.Equal(t, value, m.Params.Get(key))
		}
		encoded := m.JSON()
		require.False(t, bytes.ContainsAny(encoded, "\r\n"))
		again, err := ParseMessage(encoded)
		require.NoError(t, err)
		require.Equal(t, m.Method, again.Method)
		require.Equal(t, encoded, again.JSON())
	})
}

// chunks reads at most size bytes at a time.
type chunks struct {
	io.Reader
	size int
}

func (c chunks) Read(p []byte) (int, error) { return c.Reader.Read(p[:min(len(p), c.size)]) }

// transcript lists all that next gives, up to the end of its input.
func transcript(next func() (string, error)) (all []string) {
	for {
		item, err := next()
		if bad, ok := errors.AsType[*BadMessageError](err); ok {
			item = fmt.Sprintf("too large: %s %t %q", bad.ID, bad.Response, bad.Start)
		} else if err != nil {
			return all
		}
		all = append(all, item)
	}
}

func FuzzLines(f *testing.F) {
	f.Add("\uFEFFa\r\n\nb\rc", uint8(0))
	f.Add(result("1")+"\n"+`{"result":{"a":"long enough"},"jsonrpc":"2.0","id":2}`+"\nend\n", uint8(2))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		read := func(size int) []string {
			lines := newLineReader(chunks{strings.NewReader(text), size}, 4096, 32)
			return transcript(func() (string, error) { line, err := lines.Next(); return string(line), err })
		}
		whole := read(4096)
		require.Equal(t, whole, read(int(size)+1))
		require.Len(t, whole, len(strings.FieldsFunc(strings.ReplaceAll(text, "\n", "x\n"), func(r rune) bool { return r == '\n' })))
	})
}

func readEventsOf(text string, size, limit int) []string {
	var place streamPlace
	events := newEventReader(chunks{strings.NewReader(text), size}, &place)
	events.lines.limit = limit
	return transcript(func() (string, error) {
		next, err := events.next()
		return fmt.Sprintf("%s|%s|%s|%v", next.name, next.data, place.lastID, place.retry), err
	})
}

const sampleEvents = "\uFEFFid: 1\r\n: comment\rretry: 20\nevent: a\ndata: x\r\ndata:  y\r\n\r\nretry: soon\ndata:z\r\rdata: cut"

func TestEventsFollowTheStandard(t *testing.T) {
	require.Equal(t, []string{"a|x\n y|1|20ms", "|z|1|20ms"}, readEventsOf(sampleEvents, 1, 100))
}

func FuzzEvents(f *testing.F) {
	f.Add(sampleEvents, uint8(0))
	f.Add("id: 1\r\ndata: "+result("1")+"\r\n\r\ndata: b\n\n", uint8(6))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		require.Equal(t, readEventsOf(text, 4096, 32), readEventsOf(text, int(size)+1, 32))
	})
}
