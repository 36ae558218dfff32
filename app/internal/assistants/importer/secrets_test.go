package importer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"perch/app/internal/assistants"
	"perch/registry"
)

func TestOnlyTokenLikeValuesAreExtractedAndNothingIsLost(t *testing.T) {
	s := registry.NewServer("my-db")
	s.Args = []string{"--api-key", "abcdef1", "--token=abcdef2", "pg://me:abc%40def3@db/x?ssl=true&key=abcdef4", "--key", "/etc/key.pem", "-H", "Authorization: Bearer abcdef5"}
	s.Env = map[string]string{"MY_DB_TOKEN": "abcdef6", "MAX_TOKENS": "1000000", "TOKEN_URL": "https://a.example", "API_KEY": "${env:KEY}", "PASSWORD": "<your-password>"}
	x := Extractor{Taken: []string{"MY_DB_TOKEN"}}
	got := x.Extract(s)
	assert.Equal(t, []string{"--api-key", "${secret:MY_DB_API_KEY}", "--token=${secret:MY_DB_TOKEN_2}",
		"pg://me:${secret:MY_DB_PASSWORD}@db/x?ssl=true&key=${secret:MY_DB_KEY}", "--key", "/etc/key.pem", "-H", "Authorization: Bearer ${secret:MY_DB_AUTHORIZATION}"}, got.Args)
	assert.Equal(t, "${secret:MY_DB_TOKEN_3}", got.Env["MY_DB_TOKEN"])
	assert.Len(t, x.Secrets, 6)

	stored := map[string]string{}
	for _, secret := range x.Secrets {
		stored[secret.Name] = secret.Value
	}
	places := assistants.Places{Secret: func(name string) (string, error) { return stored[name], nil }}
	assert.Equal(t, identity(s), filledIdentity(places, got))
}
