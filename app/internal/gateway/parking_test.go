package gateway

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"perch/transport"
)

func TestParkedCallIsCancelledWhenItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lot parking
		abandoned, resumed := &parkable{}, &parkable{}
		abandoned.life, abandoned.cancel = context.WithCancelCause(t.Context())
		resumed.life, resumed.cancel = context.WithCancelCause(t.Context())
		lot.add("abandoned", abandoned)
		lot.add("resumed", resumed)

		time.Sleep(askLimit - time.Second)
		if lot.take("resumed") != resumed || abandoned.life.Err() != nil {
			t.Fatal("a call expired early")
		}
		time.Sleep(2 * time.Second)
		if lot.take("abandoned") != nil || abandoned.life.Err() == nil {
			t.Error("the abandoned call is still there")
		}
		if resumed.life.Err() != nil {
			t.Error("the resumed call was cancelled")
		}
	})
}

func TestParkingIsBoundedAndFreesItsPlaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lot parking
		call := &parkable{cancel: func(error) {}}
		for i := range maxParked {
			if !lot.add(string(rune(i)), call) {
				t.Fatalf("call %d was refused", i)
			}
		}
		if lot.add("one more", call) {
			t.Fatal("a call beyond the limit was parked")
		}
		time.Sleep(askLimit + time.Second)
		if !lot.add("one more", call) {
			t.Fatal("expiry freed no place")
		}
	})
}

func TestRequestStateIsBoundToTheAssistantAndTheArgumentsMeaning(t *testing.T) {
	binding := func(assistant, params string) string {
		m := &transport.Message{Method: "tools/call", Params: transport.ParseObject([]byte(params))}
		return (&request{Message: m, origin: origin{assistant: assistant}}).binding()
	}
	const first = `{"name":"t","arguments":{"a":1.0,"b":"é"}}`
	if binding("one", first) != binding("one", `{"arguments":{"b":"\u00e9", "a":1},"name":"t"}`) {
		t.Error("the encoding of the arguments counts")
	}
	if binding("one", `{"name":"t"}`) != binding("one", `{"name":"t","arguments":{}}`) {
		t.Error("no arguments differ from empty ones")
	}
	if binding("one", first) == binding("other", first) {
		t.Error("the assistant does not count")
	}
}
