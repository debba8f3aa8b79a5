//go:build !linux

package runner

func releaseProgram() {}
