package syncmaster

import (
	"encoding/pem"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
)

// joinCarelessly concatenates PEM blocks in random order, with the flaws that such files really have.
func joinCarelessly(random *rand.Rand, blocks []*pem.Block) []byte {
	oneOf := func(choices ...string) string {
		return choices[random.IntN(len(choices))]
	}

	text := oneOf("", "\uFEFF")
	for _, i := range random.Perm(len(blocks)) {
		text += strings.TrimSpace(string(pem.EncodeToMemory(blocks[i])))
		text += oneOf("", "\n", "\n\nBag Attributes\n")
	}

	lineEnding := oneOf("\n", "\r\n")
	return []byte(strings.ReplaceAll(text, "\n", lineEnding))
}

var _ = Describe("Parsing PEM", func() {
	keys := double.NewKeys()
	keyfile := keys.NewClientKeyfile()
	privateKey := pem.EncodeToMemory(pemBlocks(keyfile)[1])

	It("gives the same keyfile for any order of blocks, line endings and text between blocks", func() {
		withChain := slices.Concat(keyfile, keys.CA)
		want := must(ParseKeyfile(withChain))
		blocks := append(pemBlocks(withChain), &pem.Block{Type: "EC PARAMETERS", Bytes: []byte{1}})
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))

		for range 200 {
			parsed := must(ParseKeyfile(joinCarelessly(random, blocks)))
			Expect(parsed.Certificate).To(Equal(want.Certificate))
			Expect(parsed.Key).To(Equal(want.Key))
		}
	})

	DescribeTable("refuses a keyfile",
		func(text []byte, message string) {
			Expect(ParseKeyfile(text)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry("that is empty", nil, "no PEM certificate"),
		Entry("without a key", keys.CA, "no PEM private key"),
		Entry("with the key of another certificate", slices.Concat(keys.CA, privateKey), "of none of its certificates"),
	)

	It("keeps only the certificates of a CA bundle", func() {
		Expect(ParseCA(keyfile)).NotTo(ContainSubstring("PRIVATE"))
		Expect(ParseCA([]byte("text"))).Error().To(HaveOccurred())
	})
})
