-- Part 3: the functions that turn a text into a number. Each has to give exactly what its namesake does, or keys
-- would go to the wrong servers. Lua's integers have 64 bits and wrap around, and >> shifts in zeros.

local unpack_bytes = string.unpack

local function rotate(number, bits)
    return (number << bits) | (number >> (64 - bits))
end

local MURMUR_SEED <const> = 4193360111
local MURMUR_MULTIPLIER <const> = 0xc6a4a7935bd1e995
-- The formats that read a number of 1 to 7 bytes.
local TAIL_FORMATS = { "<I1", "<I2", "<I3", "<I4", "<I5", "<I6", "<I7" }

-- MurmurHash64A.
local function murmur(text, seed)
    local size = #text
    local sum = seed ~ (size * MURMUR_MULTIPLIER)
    for offset = 1, size - 7, 8 do
        local word = unpack_bytes("<i8", text, offset) * MURMUR_MULTIPLIER
        sum = (sum ~ ((word ~ (word >> 47)) * MURMUR_MULTIPLIER)) * MURMUR_MULTIPLIER
    end

    local tail = size % 8
    if tail > 0 then
        sum = (sum ~ unpack_bytes(TAIL_FORMATS[tail], text, size - tail + 1)) * MURMUR_MULTIPLIER
    end
    sum = (sum ~ (sum >> 47)) * MURMUR_MULTIPLIER
    return sum ~ (sum >> 47)
end

-- CRC-32, as zlib has it.
local crc32
do
    local remainders = {}
    for byte = 0, 255 do
        local remainder = byte
        for _ = 1, 8 do
            remainder = (remainder >> 1) ~ (0xedb88320 * (remainder & 1))
        end
        remainders[byte] = remainder
    end

    function crc32(text)
        local sum = 0xffffffff
        for i = 1, #text do
            sum = (sum >> 8) ~ remainders[(sum ~ text:byte(i)) & 0xff]
        end
        return sum ~ 0xffffffff
    end
end

-- The low 32 bits of SpookyHash V2: https://burtleburtle.net/bob/hash/spooky.html
-- Its state is a ring of words, which are numbered from 0 here.
local spooky32
do
    local FILLER <const> = 0xdeadbeefdeadbeef
    local BLOCK_BYTES <const> = 96
    local SHORT_MIX_ROTATIONS = { 50, 52, 30, 41, 54, 48, 38, 37, 62, 34, 5, 36 }
    local SHORT_END_ROTATIONS = { 15, 52, 26, 51, 28, 9, 47, 54, 32, 25, 63 }
    local LONG_MIX_ROTATIONS = { 11, 32, 43, 31, 17, 28, 39, 57, 55, 54, 22, 46 }
    local LONG_END_ROTATIONS = { 44, 15, 34, 21, 38, 33, 10, 13, 38, 53, 42, 54 }

    -- Adds 16 bytes of a text to two neighbouring words.
    local function add_pair(ring, first, text, offset)
        local low, high = unpack_bytes("<i8i8", text, offset)
        ring[first] = ring[first] + low
        ring[first + 1] = ring[first + 1] + high
    end

    local function mix_short(ring)
        for step, bits in ipairs(SHORT_MIX_ROTATIONS) do
            local here = (step + 1) % 4
            ring[here] = rotate(ring[here], bits) + ring[(here + 1) % 4]
            ring[(here + 2) % 4] = ring[(here + 2) % 4] ~ ring[here]
        end
    end

    local function hash_short(text, seed)
        local ring = { [0] = seed, seed, FILLER, FILLER }
        local pair_count = #text // 16
        for pair = 0, pair_count - 1 do
            if pair % 2 == 0 then
                add_pair(ring, 2, text, 16 * pair + 1)
                mix_short(ring)
            else
                add_pair(ring, 0, text, 16 * pair + 1)
            end
        end

        local tail = text:sub(16 * pair_count + 1)
        if tail == "" then
            tail = string.pack("<i8i8", FILLER, FILLER)
        end
        add_pair(ring, 2, string.pack("c16", tail), 1)
        ring[3] = ring[3] + (#text << 56)

        for step, bits in ipairs(SHORT_END_ROTATIONS) do
            local here = (step + 1) % 4
            local following = (here + 1) % 4
            local rotated = rotate(ring[here], bits)
            ring[following] = (ring[following] ~ ring[here]) + rotated
            ring[here] = rotated
        end
        return ring[0]
    end

    local function hash_long(text, seed)
        local ring = {}
        for here = 0, 11 do
            ring[here] = here % 3 == 2 and FILLER or seed
        end

        local whole_bytes = #text - #text % BLOCK_BYTES
        for offset = 0, whole_bytes - 1, 8 do
            local here = offset // 8 % 12
            local previous = (here + 11) % 12
            ring[here] = ring[here] + unpack_bytes("<i8", text, offset + 1)
            ring[(here + 2) % 12] = ring[(here + 2) % 12] ~ ring[(here + 10) % 12]
            ring[previous] = (ring[previous] ~ ring[here]) + ring[(here + 1) % 12]
            ring[here] = rotate(ring[here], LONG_MIX_ROTATIONS[here + 1])
        end

        local last_block = string.pack("c95B", text:sub(whole_bytes + 1), #text - whole_bytes)
        for here = 0, 10, 2 do
            add_pair(ring, here, last_block, 8 * here + 1)
        end
        for step = 0, 3 * 12 - 1 do
            local previous = (step + 11) % 12
            local following = (step + 1) % 12
            ring[previous] = ring[previous] + ring[following]
            ring[(step + 2) % 12] = ring[(step + 2) % 12] ~ ring[previous]
            ring[following] = rotate(ring[following], LONG_END_ROTATIONS[step % 12 + 1])
        end
        return ring[0]
    end

    function spooky32(text, seed)
        local hash_any = #text < 2 * BLOCK_BYTES and hash_short or hash_long
        return hash_any(text, seed) & 0xffffffff
    end
end

-- The 64-bit XXH3 with no seed, for texts of up to 1,024 bytes:
-- https://github.com/Cyan4973/xxHash/blob/dev/doc/xxhash_spec.md
-- The proxy has it built in, but does not tell a script which server it picks. Offsets count from 0 here.
local xxh3
do
    local PRIME_1 <const> = 0x9e3779b185ebca87
    local PRIME_2 <const> = 0xc2b2ae3d27d4eb4f
    local PRIME_3 <const> = 0x165667b19e3779f9
    local SECRET = (
        "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221"
        .. "b8084674f743248ee03590e6813a264c3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8"
        .. "a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3c581a0fffa1363eb"
        .. "170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e"
    ):gsub("..", function(digits)
        return string.char(tonumber(digits, 16))
    end)

    local function read32(text, offset)
        return (unpack_bytes("<I4", text, offset + 1))
    end

    local function read64(text, offset)
        return (unpack_bytes("<i8", text, offset + 1))
    end

    local function secret_pair(offset)
        return read64(SECRET, offset) ~ read64(SECRET, offset + 8)
    end

    -- Returns the exclusive or of the two halves of the 128-bit product.
    local function fold_product(a, b)
        local a_low, a_high = a & 0xffffffff, a >> 32
        local b_low, b_high = b & 0xffffffff, b >> 32
        local middle = ((a_low * b_low) >> 32) + ((a_high * b_low) & 0xffffffff) + a_low * b_high
        local high = a_high * b_high + ((a_high * b_low) >> 32) + (middle >> 32)
        return (a * b) ~ high
    end

    local function mix16(text, offset, secret_offset)
        local low = read64(text, offset) ~ read64(SECRET, secret_offset)
        local high = read64(text, offset + 8) ~ read64(SECRET, secret_offset + 8)
        return fold_product(low, high)
    end

    local function avalanche(sum)
        sum = (sum ~ (sum >> 37)) * 0x165667919e3779f9
        return sum ~ (sum >> 32)
    end

    local function hash_up_to_3(text, size)
        local sum = secret_pair(56)
        if size > 0 then
            local packed = text:byte(size) | (size << 8) | (text:byte(1) << 16) | (text:byte(size // 2 + 1) << 24)
            sum = packed ~ read32(SECRET, 0) ~ read32(SECRET, 4)
        end
        sum = (sum ~ (sum >> 33)) * PRIME_2
        sum = (sum ~ (sum >> 29)) * PRIME_3
        return sum ~ (sum >> 32)
    end

    local function hash_up_to_8(text, size)
        local sum = (read32(text, size - 4) + (read32(text, 0) << 32)) ~ secret_pair(8)
        sum = (sum ~ rotate(sum, 49) ~ rotate(sum, 24)) * 0x9fb21c651e98df25
        sum = (sum ~ ((sum >> 35) + size)) * 0x9fb21c651e98df25
        return sum ~ (sum >> 28)
    end

    local function hash_up_to_16(text, size)
        local low = read64(text, 0) ~ secret_pair(24)
        local high = read64(text, size - 8) ~ secret_pair(40)
        local swapped = unpack_bytes(">i8", string.pack("<i8", low))
        return avalanche(size + swapped + high + fold_product(low, high))
    end

    local function hash_up_to_128(text, size)
        local sum = size * PRIME_1
        for round = 0, (size - 1) // 32 do
            sum = sum + mix16(text, 16 * round, 32 * round) + mix16(text, size - 16 * round - 16, 32 * round + 16)
        end
        return avalanche(sum)
    end

    local function hash_up_to_240(text, size)
        local sum = size * PRIME_1
        for offset = 0, 112, 16 do
            sum = sum + mix16(text, offset, offset)
        end
        sum = avalanche(sum)
        for offset = 128, size - 16, 16 do
            sum = sum + mix16(text, offset, offset - 125)
        end
        return avalanche(sum + mix16(text, size - 16, 119))
    end

    local function hash_stripes(text, size)
        local lanes = {
            [0] = 0xc2b2ae3d, PRIME_1, PRIME_2, PRIME_3, 0x85ebca77c2b2ae63, 0x85ebca77, 0x27d4eb2f165667c5, 0x9e3779b1,
        }
        local function add_stripe(offset, secret_offset)
            for lane = 0, 7 do
                local word = read64(text, offset + 8 * lane)
                local keyed = word ~ read64(SECRET, secret_offset + 8 * lane)
                lanes[lane ~ 1] = lanes[lane ~ 1] + word
                lanes[lane] = lanes[lane] + (keyed & 0xffffffff) * (keyed >> 32)
            end
        end

        for stripe = 0, (size - 1) // 64 - 1 do
            add_stripe(64 * stripe, 8 * stripe)
        end
        add_stripe(size - 64, 121)

        local sum = size * PRIME_1
        for lane = 0, 6, 2 do
            sum = sum + mix16(string.pack("<i8i8", lanes[lane], lanes[lane + 1]), 0, 11 + 8 * lane)
        end
        return avalanche(sum)
    end

    function xxh3(text)
        local size = #text
        if size <= 3 then
            return hash_up_to_3(text, size)
        elseif size <= 8 then
            return hash_up_to_8(text, size)
        elseif size <= 16 then
            return hash_up_to_16(text, size)
        elseif size <= 128 then
            return hash_up_to_128(text, size)
        elseif size <= 240 then
            return hash_up_to_240(text, size)
        end
        return hash_stripes(text, size)
    end
end

-- FNV-1a, with a final mix so that similar texts also differ in their high bits.
local function fnv(text)
    local sum = 0xcbf29ce484222325
    for i = 1, #text do
        sum = (sum ~ text:byte(i)) * 0x100000001b3
    end
    sum = (sum ~ (sum >> 33)) * 0xff51afd7ed558ccd
    return sum ~ (sum >> 33)
end
