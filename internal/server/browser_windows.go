package server

import "golang.org/x/sys/windows"

func opener() string { return "the Windows shell" }

func openAddress(address string) error {
	return windows.ShellExecute(0, nil, windows.StringToUTF16Ptr(address), nil, nil, windows.SW_SHOWNORMAL)
}
