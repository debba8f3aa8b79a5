// Package syntax reads Quasar source into a syntax tree.
//
// The scanner marks the tokens that start a line, and the parser decides where that ends a statement.
// The parser is recursive descent with precedence climbing. After an
// error the parser skips to the next statement, so one run reports several. Constructs may nest
// MaxNesting deep; that bounds the recursion of every later stage.
//
// Fields marked "set by resolve" are empty after parsing. Package resolve fills them in and applies
// the rewrite rules; from then on the tree is immutable and may be shared.
package syntax
