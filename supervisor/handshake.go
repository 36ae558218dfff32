package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"perch/registry"
	"perch/transport"
)

// A shared server is offered what any of its callers might bring. Roots are
// left out, since one client's would replace the folders of all.
const (
	sharedCapabilities = `{"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}},` +
		`"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`
	olderSharedCapabilities = `{"sampling":{},"elicitation":{}}`
)

// protocolError is an answer to the handshake that rules the server out.
type protocolError struct {
	reason string
	code   int // of the server's error, if it gave one
}

func (e *protocolError) Error() string { return e.reason }

func refusal(method string, answer *transport.Message) error {
	return &protocolError{fmt.Sprintf("it refused %s: %s (%d)", method, answer.Error.Text("message"), answer.ErrorCode()), answer.ErrorCode()}
}

var errLoop = errors.New("it is this Perch itself")

// handshake settles the revision, and fills in what the server says of itself.
func (l *link) handshake(ctx context.Context, revision string) error {
	switch {
	case transport.IsLegacy(revision):
		return l.initialize(ctx, revision)
	case revision == registry.Auto:
		return l.probe(ctx)
	}
	return l.introduce(ctx, revision)
}

// isLoop reports whether a handshake met this very Perch, which gives its
// version as a server, when it refuses itself, and when it wants a token.
func (l *link) isLoop(err error) bool {
	said := string(l.offered.Info) + fmt.Sprint(err)
	if status, refused := errors.AsType[*transport.StatusError](err); refused {
		said += status.Header.Get("Server")
	}
	return strings.Contains(said, l.instance.server.supervisor.options.Version)
}

func (l *link) capabilities(revision string) json.RawMessage {
	switch client := l.instance.client; {
	case client != nil && client.Capabilities != nil:
		return client.Capabilities
	case client != nil:
		return json.RawMessage("{}")
	case revision < transport.LatestLegacy:
		return json.RawMessage(olderSharedCapabilities)
	}
	return json.RawMessage(sharedCapabilities)
}

func (l *link) initialize(ctx context.Context, revision string) error {
	answer, err := l.sendInitialize(ctx, revision)
	if err != nil {
		return err
	}
	return l.acceptLegacy(ctx, answer)
}

func (l *link) sendInitialize(ctx context.Context, revision string) (*transport.Message, error) {
	params := transport.Object{}.WithText("protocolVersion", revision).
		With("capabilities", l.capabilities(revision)).With("clientInfo", l.instance.server.supervisor.info)
	return l.transport.Send(ctx, &transport.Message{ID: l.newID(), Method: "initialize", Params: params})
}

func (l *link) acceptLegacy(ctx context.Context, answer *transport.Message) error {
	if answer.Error != nil {
		return refusal("initialize", answer)
	}
	revision := answer.Result.Text("protocolVersion")
	if !transport.IsLegacy(revision) {
		return &protocolError{reason: fmt.Sprintf("it answered initialize with protocol %q, which Perch does not speak", revision)}
	}
	l.describe(revision, answer.Result, answer.Result.Get("serverInfo"))
	_, err := l.transport.Send(ctx, &transport.Message{Method: "notifications/initialized"})
	return err
}

func (l *link) describe(revision string, result transport.Object, info json.RawMessage) {
	l.modern = !transport.IsLegacy(revision)
	l.offered = Offer{Protocol: revision, Info: info, Capabilities: result.Object("capabilities").JSON(), Instructions: result.Text("instructions")}
}

func (l *link) discover(ctx context.Context, revision string) (*transport.Message, error) {
	meta := transport.Object{}.WithText(transport.MetaRevision, revision).
		With(transport.MetaClientInfo, l.instance.server.supervisor.info).With(transport.MetaCapabilities, l.capabilities(revision))
	return l.transport.Send(ctx, &transport.Message{ID: l.newID(), Method: "server/discover", Params: transport.Object{}.With("_meta", meta.JSON())})
}

// introduce begins a link that is pinned to a modern revision. Discovery only
// describes the server here; it decides nothing, and a server without it is used anyway.
func (l *link) introduce(ctx context.Context, revision string) error {
	answer, err := l.discover(ctx, revision)
	if err == nil && refusesYetLists(answer, revision) {
		answer, err = l.discover(ctx, revision)
	}
	switch {
	case err != nil:
		return err
	case answer.Error != nil && answer.ErrorCode() != transport.CodeMethodNotFound:
		return refusal("protocol "+revision, answer)
	}
	l.describe(revision, answer.Result, answer.Result.Object("_meta").Get(transport.MetaServerInfo))
	return nil
}

// refusesYetLists reports whether a server refused a revision that it says it
// supports, as one may while its replicas are being upgraded.
func refusesYetLists(answer *transport.Message, revision string) bool {
	var supported []string
	return answer.ErrorCode() == transport.CodeUnsupportedRevision &&
		json.Unmarshal(answer.Error.Object("data").Get("supported"), &supported) == nil && slices.Contains(supported, revision)
}
