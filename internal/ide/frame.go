package ide

import (
	"bufio"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
)

// maxMessage bounds a message of LSP or DAP: the largest file, quoted, or a profile.
const maxMessage = 256 << 20

// readFrame reads one message of DAP. The reader of go-dap stops at 4 MB, and a profile can be larger.
func readFrame(in *bufio.Reader) ([]byte, error) {
	header, err := textproto.NewReader(in).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || length < 0 || length > maxMessage {
		return nil, fmt.Errorf("a message claims a length of %q", header.Get("Content-Length"))
	}
	data := make([]byte, length)
	_, err = io.ReadFull(in, data)
	return data, err
}

// writeFrame makes one call of Write, so that messages from several goroutines do not mix.
func writeFrame(out io.Writer, data []byte) error {
	_, err := out.Write(append(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(data)), data...))
	return err
}
