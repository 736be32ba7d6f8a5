package front

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"time"
)

// The parts of memcached's binary protocol that a refusal needs: https://docs.memcached.org/protocols/binary/
const (
	binaryRequestMagic = 0x80
	binaryReplyMagic   = 0x81
	statusNotSupported = 0x83
	binaryRefusal      = "this router serves only the text protocol; turn off the binary protocol in the client"
)

type binaryHeader struct {
	Magic       uint8
	Opcode      uint8
	KeyBytes    uint16
	ExtrasBytes uint8
	DataType    uint8
	Status      uint16
	BodyBytes   uint32
	Opaque      uint32
	CAS         uint64
}

// refuseBinary answers the first request of a client of the binary protocol with an error.
func refuseBinary(client net.Conn, requests *bufio.Reader) {
	var request binaryHeader
	if err := binary.Read(requests, binary.BigEndian, &request); err != nil {
		return
	}

	reply, _ := binary.Append(nil, binary.BigEndian, binaryHeader{
		Magic:     binaryReplyMagic,
		Opcode:    request.Opcode,
		Status:    statusNotSupported,
		BodyBytes: uint32(len(binaryRefusal)),
		Opaque:    request.Opaque,
	})
	_, _ = client.Write(append(reply, binaryRefusal...))

	// Closing with unread bytes would reset the connection, and the client could lose the reply.
	_ = client.SetReadDeadline(time.Now().Add(timeout))
	_, _ = io.CopyN(io.Discard, requests, int64(request.BodyBytes))
}
