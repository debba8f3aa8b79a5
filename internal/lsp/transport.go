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

type messageStream struct{ messages Messages }

func (m messageStream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	data, err := m.messages.Read(ctx)
	if err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(data)
	return message, int64(len(data)), err
}

func (m messageStream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	data, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	return int64(len(data)), m.messages.Write(ctx, data)
}

func (messageStream) Close() error { return nil }

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
