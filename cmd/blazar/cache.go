package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

// cacheEnvironmentHelp continues a list of environment variables.
const cacheEnvironmentHelp = `
  BLAZAR_CACHE       the folder that keeps compiled code between runs, or off
                     (default: blazar in the user's cache folder)
  BLAZAR_CACHE_SIZE  the most that it holds, such as 500K, 64M (the default) or 2G`

func cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache info|clear",
		Short: "Look at or empty the cache of compiled code",
		Long: `Blazar keeps the machine code that it generates, so a second run compiles nothing.
It notices changes to programs, options, the processor and itself, and removes what
was used longest ago to stay within a size. So there is never a need to clear it.

Environment:` + cacheEnvironmentHelp,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("cache needs info or clear") },
	}
	command.AddCommand(
		cacheAction("info", "Print the folder, its entries and its size", describeCache),
		cacheAction("clear", "Remove all entries; other files in the folder stay", clearCache))
	return command
}

func cacheAction(name, short string, work func(*blazar.Cache) (report string, err error)) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.MatchAll(cobra.NoArgs, checkCacheSize),
		RunE: action(func(command *cobra.Command, _ []string) error {
			var report string
			if cache, off := openCache(); off != nil {
				report = fmt.Sprintf("The cache is off: %v.", off)
			} else {
				var err error
				if report, err = work(cache); err != nil {
					return err
				}
			}
			_, err := fmt.Fprintln(command.OutOrStdout(), report)
			return err
		}),
	}
}

func describeCache(cache *blazar.Cache) (string, error) {
	info := cache.Info()
	report := fmt.Sprintf("folder:  %s\nentries: %d\nsize:    %s of at most %s", info.Dir, info.Entries, formatSize(info.Bytes), formatSize(info.Limit))
	if info.Problem != nil {
		report += fmt.Sprintf("\nproblem: %v", info.Problem)
	}
	return report, nil
}

func clearCache(cache *blazar.Cache) (string, error) {
	removed, err := cache.Clear()
	if err != nil {
		return "", fmt.Errorf("cannot clear the cache: %w", err)
	}
	return fmt.Sprintf("entries removed: %d (%s)", removed.Entries, formatSize(removed.Bytes)), nil
}

// openCache returns the cache that the environment asks for, or why there is none.
func openCache() (*blazar.Cache, error) {
	dir := os.Getenv("BLAZAR_CACHE")
	if dir == "off" {
		return nil, errors.New("BLAZAR_CACHE says so")
	}
	limit, err := cacheSize()
	if err != nil {
		return nil, err
	}
	return blazar.OpenCache(blazar.CacheOptions{Dir: dir, Limit: limit})
}

// cacheSize returns the limit that the environment sets, or 0.
func cacheSize() (int64, error) {
	text := os.Getenv("BLAZAR_CACHE_SIZE")
	if text == "" {
		return 0, nil
	}
	unit := strings.Index("KMG", strings.ToUpper(text[len(text)-1:]))
	count, err := strconv.ParseInt(text[:len(text)-1], 10, 32)
	if unit < 0 || err != nil || count < 1 {
		return 0, fmt.Errorf("BLAZAR_CACHE_SIZE is %q: give a whole number and K, M or G, such as 64M", text)
	}
	return count << (10 * (unit + 1)), nil
}

func checkCacheSize(*cobra.Command, []string) error {
	_, err := cacheSize()
	return err
}

func formatSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
