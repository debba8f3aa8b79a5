package server

import "fmt"

// OpenBrowser shows the root in the user's browser. It may not return until the browser closes.
func (s *Server) OpenBrowser() error {
	if err := openAddress(s.address(s.ticket)); err != nil {
		return fmt.Errorf("cannot open a browser with %s: %w", opener(), err)
	}
	return nil
}
