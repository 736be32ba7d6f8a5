// Package route parses what an Mcrouter routes into one validated tree, from which each engine renders its files.
//
// The input is either spec.pools with spec.route, or a whole mcrouter configuration in spec.config, whose macros
// package jsonm expands. Both are turned into the same JSON values, so that one parser reads them and every error has
// a location. As in mcrouter, a node of the tree is called a route handle.
//
// Start with Parse in parse.go, and with its result, Config, in config.go.
package route
