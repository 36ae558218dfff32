package main

import (
	"context"
	"fmt"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// assist uses everything that the server offers through Perch.
func assist(ctx context.Context, endpoint string, s scenario) error {
	route, err := url.Parse(endpoint)
	if err != nil {
		return err
	}
	route.Path = "/servers/" + serverName + "/mcp"
	client := mcp.NewClient(&mcp.Implementation{Name: "driver", Version: "1"}, &mcp.ClientOptions{
		// The SDK fills an empty form with its defaults.
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
		},
	})
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: route.String()},
		&mcp.ClientSessionOptions{ProtocolVersion: s.revision})
	if err != nil {
		return fmt.Errorf("connecting: %w", err)
	}
	defer session.Close()

	offers := session.InitializeResult().Capabilities
	if offers.Tools != nil {
		err = callTools(ctx, session, s.ToolCalls)
	}
	if err == nil && offers.Resources != nil {
		err = readResources(ctx, session)
	}
	if err == nil && offers.Prompts != nil {
		err = getPrompts(ctx, session)
	}
	return err
}

// callTools makes the given calls or, with none, calls every listed tool.
func callTools(ctx context.Context, session *mcp.ClientSession, calls []*mcp.CallToolParams) error {
	var all []*mcp.CallToolParams
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return fmt.Errorf("listing tools: %w", err)
		}
		if tool.Name != listedOnly {
			all = append(all, &mcp.CallToolParams{Name: tool.Name, Arguments: sampleArguments[tool.Name]})
		}
	}
	if calls == nil {
		calls = all
	}
	for _, call := range calls {
		result, err := session.CallTool(ctx, call)
		if err != nil {
			return fmt.Errorf("calling %s: %w", call.Name, err)
		}
		if result.IsError {
			return fmt.Errorf("%s answered with an error", call.Name)
		}
	}
	return nil
}

// listedOnly is a tool that the suite shows for its schema, on a server that takes no calls.
const listedOnly = "lookup_user"

// sampleArguments has those of the suite's tools that need some.
var sampleArguments = map[string]any{
	"add_numbers": map[string]int{"a": 2, "b": 3},
	"valid_tool":  map[string]string{"region": "north"},
}

func readResources(ctx context.Context, session *mcp.ClientSession) error {
	for resource, err := range session.Resources(ctx, nil) {
		if err == nil {
			_, err = session.ReadResource(ctx, &mcp.ReadResourceParams{URI: resource.URI})
		}
		if err != nil {
			return fmt.Errorf("reading resources: %w", err)
		}
	}
	return nil
}

func getPrompts(ctx context.Context, session *mcp.ClientSession) error {
	for prompt, err := range session.Prompts(ctx, nil) {
		if err == nil {
			_, err = session.GetPrompt(ctx, &mcp.GetPromptParams{Name: prompt.Name})
		}
		if err != nil {
			return fmt.Errorf("getting prompts: %w", err)
		}
	}
	return nil
}
