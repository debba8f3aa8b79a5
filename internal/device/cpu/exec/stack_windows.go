package exec

// StackBytes is the size of a thread's stack. Only the part that is used takes memory, but Windows counts all of it
// against the memory and the page file.
const StackBytes = 64 << 20
