// Package syntax reads Quasar source into a syntax tree.
//
// The scanner marks the tokens that start a line, and the parser decides where that ends a statement.
// The parser is recursive descent with precedence climbing. Constructs may nest MaxNesting deep; that
// bounds the recursion of every later stage.
//
// A mistake spoils as little as it can: a Fault takes the place of the statement or condition that has it, and
// the rest of the file may still run. If the ends of blocks do not add up, the file is read a second time with
// indentation bounding each function. A line that reads as words is taken for a comment without its %.
//
// Fields marked "set by resolve" are empty after parsing. Package resolve fills them in and applies
// the rewrite rules; from then on the tree is immutable and may be shared.
package syntax
