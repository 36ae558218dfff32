package transport

import (
	"bytes"
	"io"
)

// encoder gathers small pieces into one write, and passes large values on
// without copying them. With no out, it gathers everything.
type encoder struct {
	out     io.Writer
	pending []byte
	written int64
	err     error
}

const largeValue = 16 << 10

func (e *encoder) literal(text string) { e.pending = append(e.pending, text...) }

func (e *encoder) key(key string) { e.pending = append(appendQuoted(e.pending, key), ':') }

// value keeps the message on one line, as stdio and SSE require. In valid JSON
// a line break can only be white space.
func (e *encoder) value(value []byte) {
	for _, lineBreak := range []string{"\n", "\r"} {
		if bytes.IndexByte(value, lineBreak[0]) >= 0 {
			value = bytes.ReplaceAll(value, []byte(lineBreak), nil)
		}
	}
	if len(value) < largeValue || e.out == nil {
		e.pending = append(e.pending, value...)
		return
	}
	e.flush()
	e.write(value)
}

func (e *encoder) members(object Object, separator string) {
	for _, member := range object {
		e.literal(separator)
		e.key(member.Key)
		e.value(member.Value)
		separator = ","
	}
}

func (e *encoder) object(object Object) {
	e.literal("{")
	e.members(object, "")
	e.literal("}")
}

func (e *encoder) message(m *Message) {
	e.literal(`{"jsonrpc":"2.0"`)
	if m.ID != nil {
		e.literal(`,"id":`)
		e.value(m.ID)
	}
	switch {
	case m.Method != "":
		e.literal(`,"method":`)
		e.pending = appendQuoted(e.pending, m.Method)
		if m.Params != nil {
			e.literal(`,"params":`)
			e.object(m.Params)
		}
	case m.Error != nil:
		e.literal(`,"error":`)
		e.object(m.Error)
	default:
		e.literal(`,"result":`)
		e.object(m.Result)
	}
	e.members(m.Extra, ",")
	e.literal("}")
}

func (e *encoder) flush() {
	e.write(e.pending)
	e.pending = e.pending[:0]
}

func (e *encoder) write(data []byte) {
	if e.err == nil {
		n, err := e.out.Write(data)
		e.written, e.err = e.written+int64(n), err
	}
}

// frame writes a message between a prefix and a suffix.
func frame(out io.Writer, prefix string, m *Message, suffix string) (int64, error) {
	e := encoder{out: out, pending: make([]byte, 0, min(m.Size()+len(prefix), largeValue))}
	e.literal(prefix)
	e.message(m)
	e.literal(suffix)
	e.flush()
	return e.written, e.err
}

// WriteTo writes the message as one line, with its line feed.
func (m *Message) WriteTo(out io.Writer) (int64, error) { return frame(out, "", m, "\n") }

// JSON encodes the message, without line breaks.
func (m *Message) JSON() []byte {
	e := encoder{pending: make([]byte, 0, m.Size())}
	e.message(m)
	return e.pending
}

// Size is about the length of the message's encoding.
func (m *Message) Size() int {
	const envelope = 48
	return envelope + len(m.ID) + len(m.Method) + m.Params.size() + m.Result.size() + m.Error.size() + m.Extra.size()
}
