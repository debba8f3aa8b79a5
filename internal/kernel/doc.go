// Package kernel holds the IR builders that front ends and devices share.
package kernel
