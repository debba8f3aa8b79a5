package lsp

import (
	"context"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// unclosed leaves a stream for its owner to close.
type unclosed struct{ io.ReadWriter }

func (unclosed) Close() error { return nil }

// messageStream gives its transport the server's context. The library reuses that of a request as soon as the reply is
// written, and a context derived from it may then panic.
type messageStream struct {
	ctx      context.Context
	messages Messages
}

func (m messageStream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	data, err := m.messages.Read(m.ctx)
	if err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(data)
	return message, int64(len(data)), err
}

func (m messageStream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	data, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	return int64(len(data)), m.messages.Write(m.ctx, data)
}

func (messageStream) Close() error { return nil }

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
