package gossip

import "strings"

// SlotOfKey returns the slot that a key belongs to:
// https://redis.io/docs/latest/operate/oss_and_stack/reference/cluster-spec/#key-distribution-model
func SlotOfKey(key string) int {
	_, afterBrace, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(afterBrace, "}"); closed && tag != "" {
		key = tag
	}
	return int(crc16(key)) % SlotCount
}

// crc16 is the variant that XMODEM uses.
func crc16(text string) uint16 {
	const polynomial = 0x1021

	var sum uint16
	for i := range len(text) {
		sum ^= uint16(text[i]) << 8
		for range 8 {
			sum = sum<<1 ^ (sum>>15)*polynomial
		}
	}
	return sum
}
