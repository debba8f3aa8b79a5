package exec

// macOS neither maps pages in advance nor makes them huge by itself.

const populate = 0

func avoidHugePages([]byte) {}
