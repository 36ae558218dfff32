package transport

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesAreMirroredAsTheSpecificationSpellsThem(t *testing.T) {
	for name, want := range map[string]string{
		"us-west1": "us-west1", "Hello, 世界": "=?base64?SGVsbG8sIOS4lueVjA==?=", " padded ": "=?base64?IHBhZGRlZCA=?=",
		"line1\nline2": "=?base64?bGluZTEKbGluZTI=?=", "=?base64?literal?=": "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=",
	} {
		m := message("1", "tools/call", `{"name":`+string(Quote(name))+`,`+modernMeta+`}`)
		header := modernHeaders(m)
		assert.Equal(t, http.Header{"Mcp-Name": {want}, "Mcp-Method": {"tools/call"}, "Mcp-Protocol-Version": {"2026-07-28"}}, header)
		assert.NoError(t, CheckHeaders(header, m))
		for key := range header {
			wrong := header.Clone()
			wrong.Set(key, "other")
			assert.ErrorContains(t, CheckHeaders(wrong, m), key)
			wrong.Del(key)
			assert.ErrorContains(t, CheckHeaders(wrong, m), key)
		}
	}
}

func TestAnnotatedArgumentsAreMirrored(t *testing.T) {
	params, err := ParseHeaderParams([]byte(`{"properties":{
		"n":{"type":"integer","x-mcp-header":"N"}, "gone":{"type":["string","null"],"x-mcp-header":"Gone"},
		"x-mcp-header":{"type":"object","default":{"x-mcp-header":1},"properties":{"b":{"type":"boolean","x-mcp-header":"B"}}}}}`))
	require.NoError(t, err)
	arguments := []byte(`{"n":4.2e1,"gone":null,"x-mcp-header":{"b":false}}`)
	header := params.Header(arguments)
	assert.Equal(t, http.Header{"Mcp-Param-N": {"42"}, "Mcp-Param-B": {"false"}}, header)
	header.Set("Mcp-Param-N", "42.0")
	assert.NoError(t, params.Check(header, arguments))
	assert.ErrorContains(t, params.Check(http.Header{}, arguments), "Mcp-Param-N")
	header.Set("Mcp-Param-Gone", "x")
	assert.ErrorContains(t, params.Check(header, arguments), "Mcp-Param-Gone")
}

func TestInvalidAnnotationsAreRefused(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"string","x-mcp-header":""}`:                                           "not a header name",
		`{"type":"string","x-mcp-header":"a\r\nb"}`:                                     "not a header name",
		`{"type":"number","x-mcp-header":"A"}`:                                          "not on a string",
		`{"items":{"type":"string","x-mcp-header":"A"}}`:                                "plain property",
		`{"anyOf":[{"properties":{"b":{"type":"string","x-mcp-header":"A"}}}]}`:         "plain property",
		`{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}`: "twice",
	} {
		_, err := ParseHeaderParams([]byte(`{"properties":{"a":` + property + `}}`))
		assert.ErrorContains(t, err, want)
	}
}
