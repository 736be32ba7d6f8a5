package engine_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// garbage makes the commands of a client that gets everything wrong. Its keys start with
// its name, so what it does store or delete is its own.
type garbage struct {
	*rand.Rand
	name string
}

func (g garbage) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g garbage) key() string {
	if g.IntN(4) > 0 {
		return g.name + g.pick("a", "b", "c")
	}
	return g.name + g.pick("\x00", "\r", "\t", "\xff", "|#|x", strings.Repeat("k", 240+g.IntN(20)), strings.Repeat("k", 470))
}

func (g garbage) number() string {
	if g.IntN(3) > 0 {
		return g.pick("0", "1", "500")
	}
	return g.pick("1.5", "-1", "-", "+1", "x", "1x", "0x10", "1e3", "", "\x00", "noreply", "2147483648", "-2147483649",
		"4294967296", "9223372036854775808", "18446744073709551616", strings.Repeat("0", 30))
}

func (g garbage) value() string {
	if g.IntN(400) == 0 {
		return strings.Repeat("x", 5<<20)
	}
	return g.pick("text", "", "7", "41", "-5", " 5", "5 x", "5x", " ", "1.5", "18446744073709551615", "18446744073709551616",
		"a\r\nEND", strings.Repeat("9", 2000))
}

func (g garbage) flags() string {
	var flags string
	for range []int{0, 1, 2, 3, 4, 22}[g.IntN(6)] {
		switch g.IntN(6) {
		case 0, 1:
			flags += " " + g.pick("N", "T", "R", "F", "C", "D", "E", "J") + g.number()
		case 2:
			flags += " " + g.pick("M", "MA", "ME", "MP", "MD", "Mx", "MSS", "O"+strings.Repeat("o", 28+g.IntN(8)), "qq", "Z", "7", "_", "!")
		default:
			flags += " " + g.pick("b", "c", "f", "h", "k", "l", "q", "s", "t", "u", "v", "x", "I", "N30")
		}
	}
	return flags
}

func (g garbage) metaKey() (key, flag string) {
	if g.IntN(5) > 0 {
		return g.key(), ""
	}
	raw := g.name + g.pick("a", "b", "\r\nHD\r\n", " ", "\x00")
	return base64.StdEncoding.EncodeToString([]byte(raw)) + g.pick("", "", "", "=", "*"), " b"
}

// command returns a line, with its value if it has one.
func (g garbage) command() string {
	value := g.value()
	size := fmt.Sprint(len(value))
	if g.IntN(30) == 0 {
		size = g.pick("0", "3", "-", "-0", "-1", "x", "2147483648")
	}
	end := g.pick("", "", "", " noreply", " noreply ", " noreply noreply", " x", "  ") + g.pick("\r\n", "\r\n", "\n")
	key, binary := g.metaKey()

	switch g.IntN(12) {
	case 0, 1:
		return "set " + g.key() + " 0 0 " + size + end + value + "\r\n"
	case 2:
		verb := g.pick("set", "add", "replace", "append", "prepend")
		return strings.Join([]string{verb, g.key(), g.number(), g.number(), size}, " ") + end + value + "\r\n"
	case 3:
		return strings.Join([]string{"cas", g.key(), "0", g.number(), size, g.number()}, " ") + end + value + "\r\n"
	case 4, 5:
		return g.pick("incr ", "decr ", "incr ", "touch ") + g.key() + " " + g.number() + end
	case 6:
		return "delete " + g.key() + g.pick("", " "+g.number()) + end
	case 7:
		return g.pick("get ", "gets ", "gat "+g.number()+" ", "gats 1 ") + g.key() + g.pick("", " "+g.key()) + end
	case 8:
		return "ms " + key + " " + size + binary + g.flags() + "\r\n" + value + "\r\n"
	case 9, 10:
		return g.pick("mg ", "mg ", "ma ", "ma ", "md ", "me ") + key + binary + g.flags() + g.pick("\r\n", "\n")
	default:
		return g.pick("get", "set k", "mn", "ms k", "incr k", "version x", "stats x", "delete noreply  ", "get noreply  ",
			"set __flotilla__.stale.0 0 0 1\r\nx", "mg X19mbG90aWxsYV9fLnN0YWxlLjE= b N0", "flush_all", "\x80\x01\x00", "") + "\r\n"
	}
}
