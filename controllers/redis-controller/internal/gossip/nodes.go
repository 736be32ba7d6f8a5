// Package gossip describes what a server in cluster mode knows about its cluster: the nodes, and the slots that
// each serves. It does no I/O. Start at [Parse].
package gossip

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Node is one line of CLUSTER NODES: https://redis.io/docs/latest/commands/cluster-nodes/
type Node struct {
	ID string
	// IP is empty for a node whose address is not known.
	IP string
	// Port is the one for the kind of client that asked, with or without TLS.
	Port    int
	BusPort int
	// HostName is empty unless the node announces one.
	HostName string

	Myself bool
	Master bool
	// Follows is the ID of a replica's master.
	Follows string
	// Epoch dates the node's claim to its slots. A higher one wins.
	Epoch int64

	// Suspected is true if the server cannot reach the node, and Failed if a majority of the masters cannot.
	Suspected bool
	Failed    bool
	// Handshake is true for a node that is still being met. Its ID is made up.
	Handshake bool
	// NoAddress is true once another node has answered at this one's address.
	NoAddress bool
	Connected bool
	// PingSent is when the server sent a ping that is still unanswered, in Unix milliseconds, or 0.
	PingSent int64

	Slots Slots
	// Migrating and Importing give the other node's ID for each open slot. A server shows only its own.
	Migrating map[int]string
	Importing map[int]string
}

// Nodes is what one server knows.
type Nodes []Node

// Myself returns the server's own entry, or the zero value if there are no nodes.
func (all Nodes) Myself() Node {
	at := slices.IndexFunc(all, func(node Node) bool { return node.Myself })
	if at < 0 {
		return Node{}
	}
	return all[at]
}

// Find returns the node with an ID.
func (all Nodes) Find(id string) (Node, bool) {
	at := slices.IndexFunc(all, func(node Node) bool { return node.ID == id })
	if at < 0 {
		return Node{}, false
	}
	return all[at], true
}

// Parse reads the reply to CLUSTER NODES, or the file in which a server keeps the same.
func Parse(text string) (Nodes, error) {
	var nodes Nodes
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		// The file ends with a line of variables.
		if len(words) == 0 || words[0] == "vars" {
			continue
		}

		node, err := parseNode(words)
		if err != nil {
			return nil, fmt.Errorf("reading node %s: %w", words[0], err)
		}
		nodes = append(nodes, node)
	}

	if nodes.Myself().ID == "" {
		return nil, errors.New("the list of nodes lacks the server itself")
	}
	return nodes, nil
}

func parseNode(words []string) (Node, error) {
	const fixedWords = 8
	if len(words) < fixedWords {
		return Node{}, errors.New("the line is too short")
	}

	flags := strings.Split(words[2], ",")
	node := Node{
		ID:        words[0],
		Myself:    slices.Contains(flags, "myself"),
		Master:    slices.Contains(flags, "master"),
		Suspected: slices.Contains(flags, "fail?"),
		Failed:    slices.Contains(flags, "fail"),
		Handshake: slices.Contains(flags, "handshake"),
		NoAddress: slices.Contains(flags, "noaddr"),
		Connected: words[7] == "connected",
	}
	if words[3] != "-" {
		node.Follows = words[3]
	}

	var err error
	if node.Epoch, err = strconv.ParseInt(words[6], 10, 64); err != nil {
		return Node{}, fmt.Errorf("reading its epoch: %w", err)
	}
	if node.PingSent, err = strconv.ParseInt(words[4], 10, 64); err != nil {
		return Node{}, fmt.Errorf("reading the time of its ping: %w", err)
	}
	if err := node.parseAddress(words[1]); err != nil {
		return Node{}, err
	}
	for _, word := range words[fixedWords:] {
		if err := node.parseSlots(word); err != nil {
			return Node{}, err
		}
	}
	return node, nil
}

// parseAddress reads "ip:port@busport,hostname,...". An IPv6 address has no brackets there.
func (n *Node) parseAddress(text string) error {
	address, rest, _ := strings.Cut(text, ",")
	n.HostName, _, _ = strings.Cut(rest, ",")
	ipAndPort, busText, _ := strings.Cut(address, "@")
	colon := strings.LastIndexByte(ipAndPort, ':')

	port, portErr := strconv.Atoi(ipAndPort[colon+1:])
	busPort, busErr := strconv.Atoi(busText)
	if colon < 0 || portErr != nil || busErr != nil {
		return fmt.Errorf("%q is not an address", address)
	}

	n.IP = ipAndPort[:colon]
	n.Port = port
	n.BusPort = busPort
	return nil
}

// parseSlots reads a range, or an open slot such as "[93->-id]" or "[93-<-id]".
func (n *Node) parseSlots(word string) error {
	open := strings.Trim(word, "[]")
	if slotText, target, found := strings.Cut(open, "->-"); found {
		return addOpenSlot(&n.Migrating, slotText, target)
	}
	if slotText, source, found := strings.Cut(open, "-<-"); found {
		return addOpenSlot(&n.Importing, slotText, source)
	}

	slots, err := ParseRange(word)
	if err != nil {
		return err
	}
	n.Slots = n.Slots.With(SlotsIn(slots))
	return nil
}

func addOpenSlot(open *map[int]string, slotText, otherID string) error {
	slot, err := parseSlot(slotText)
	if err != nil {
		return err
	}
	if *open == nil {
		*open = map[int]string{}
	}
	(*open)[slot] = otherID
	return nil
}
