package transport

import (
	"bytes"
	"sync"
)

// spool holds the start of a long line in blocks that are used again, so that the line is allocated once.
type spool [][]byte

const blockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

func (s *spool) add(data []byte) {
	for len(data) > 0 {
		if len(*s) == 0 || len((*s)[len(*s)-1]) == blockSize {
			*s = append(*s, blocks.Get().(*[blockSize]byte)[:0]) //nolint:errcheck // the pool holds nothing else
		}
		last := &(*s)[len(*s)-1]
		taken := min(len(data), blockSize-len(*last))
		*last, data = append(*last, data[:taken]...), data[taken:]
	}
}

func (s *spool) join(end []byte) []byte {
	if len(*s) == 0 {
		return bytes.Clone(end)
	}
	return bytes.Join(append(*s, end), nil)
}

func (s *spool) release() {
	for _, block := range *s {
		blocks.Put((*[blockSize]byte)(block[:blockSize]))
	}
	*s = nil
}
