// Package tutorial runs the commands of a tutorial page, and checks their output.
//
// Every fenced block marked sh is a step. A block marked text is the expected output of the step before it, if only
// blank lines are between them. All other blocks, such as those marked console, are ignored. Start with Parse.
package tutorial

import (
	"fmt"
	"strings"
)

const fence = "```"

// Step is one sh block.
type Step struct {
	// Line is the line number of the opening fence.
	Line int
	// Script is the block's content.
	Script string
	// Want is text that the output has to contain. It may be empty.
	Want string
}

// block is a fenced code block. first and last are the indexes of the lines of its fences.
type block struct {
	language    string
	content     string
	first, last int
}

// Parse returns the steps of a Markdown page, in order.
func Parse(markdown string) ([]Step, error) {
	lines := strings.Split(markdown, "\n")
	blocks, err := findBlocks(lines)
	if err != nil {
		return nil, err
	}

	var steps []Step
	for i, current := range blocks {
		if current.language != "sh" {
			continue
		}

		step := Step{Line: current.first + 1, Script: current.content}
		if i+1 < len(blocks) {
			next := blocks[i+1]
			between := strings.Join(lines[current.last+1:next.first], "")
			if next.language == "text" && strings.TrimSpace(between) == "" {
				step.Want = next.content
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func findBlocks(lines []string) ([]block, error) {
	var blocks []block
	var open *block
	for i, line := range lines {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), fence)

		switch {
		case !isFence:
			continue
		case open == nil && !strings.HasPrefix(line, fence):
			// Skipping it would leave its commands untested, and nobody would notice.
			return nil, fmt.Errorf("line %d: an indented code block is not supported", i+1)
		case open == nil:
			open = &block{language: strings.TrimSpace(language), first: i}
		case language == "":
			open.last = i
			open.content = strings.Join(lines[open.first+1:i], "\n")
			blocks = append(blocks, *open)
			open = nil
		}
	}

	if open != nil {
		return nil, fmt.Errorf("line %d: the code block is not closed", open.first+1)
	}
	return blocks, nil
}
