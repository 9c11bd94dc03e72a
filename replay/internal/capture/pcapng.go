package capture

import "encoding/binary"

// isPcapng also checks the magic number that gives the byte order, since the first one is only line ends.
func isPcapng(content string) bool {
	return content[:4] == pcapngMagic && (content[8:12] == "\x4d\x3c\x2b\x1a" || content[8:12] == "\x1a\x2b\x3c\x4d")
}

// wholeBlocks returns a pcapng file up to its first block that is cut or claims more than it holds.
// The pcapng reader would allocate as much as such a block claims.
func wholeBlocks(content string) string {
	const (
		minBlockBytes                = 12
		obsoletePacket, simplePacket = 2, 3
		enhancedPacket, secrets      = 6, 10
	)
	var order binary.ByteOrder = binary.BigEndian
	if content[8] == 0x4d {
		order = binary.LittleEndian
	}
	// Each of these types of block gives the length of its content at this offset.
	lengthOffsets := map[int]int{obsoletePacket: 20, simplePacket: 8, enhancedPacket: 20, secrets: 12}
	offset := 0
	for len(content)-offset >= minBlockBytes {
		word := func(at int) int { return int(order.Uint32([]byte(content[offset+at : offset+at+4]))) }
		size := word(4)
		if size < minBlockBytes || size > len(content)-offset {
			break
		}
		if at, ok := lengthOffsets[word(0)]; ok && (at+4 > size || word(at) > size) {
			break
		}
		offset += size
	}
	return content[:offset]
}
