-- Part 4: choosing the child that holds a key. Package keyhash in libs/kit does the same in Go, and explains each way.
--
-- routes.lua describes a choice as a table, here called a placement:
--
--   name          a key of CHOOSERS
--   count         the number of children
--   salt          text that is appended to each key, if any
--   thresholds    for WeightedCh3, the hash below which each child accepts a key
--   tags          for Rendezvous, a text for each child
--   skips_prefix  whether keys arrive with their routing prefix, which is not hashed

-- Returns the part of a key that decides where it goes.
local function hashed_part(key, skips_prefix)
    if skips_prefix then
        key = key:match("^/[^/]*/[^/]*/(.*)$") or key
    end
    local hash_stop = key:find("|#|", 1, true)
    return hash_stop and key:sub(1, hash_stop - 1) or key
end

-- Returns the bit at an index of the stream that starts with a word. Each further word is the hash of the one before.
local function stream_bit(word, index)
    for _ = 1, index // 64 do
        word = murmur(string.pack("<i8", word), MURMUR_SEED)
    end
    return (word >> (index % 64)) & 1
end

local CH3_STRIDE <const> = 23
local HASH_TRIES <const> = 32

-- For each way to place keys, a function that takes a placement and returns choose(text), which returns a position
-- that counts from 1.
local CHOOSERS = {}

function CHOOSERS.Ch3(placement)
    local count = placement.count
    local max_digits = 0
    while 1 << max_digits < count do
        max_digits = max_digits + 1
    end

    return function(text)
        local stream = murmur(text, MURMUR_SEED)
        local digits = max_digits
        local index = digits
        for _ = 1, HASH_TRIES do
            while digits > 0 and stream_bit(stream, index) == 0 do
                digits = digits - 1
                index = digits
            end
            if digits == 0 then
                break
            end

            local position = 1
            for _ = 2, digits do
                index = index + CH3_STRIDE
                position = (position << 1) | stream_bit(stream, index)
            end
            if position < count then
                return position + 1
            end
            index = index + CH3_STRIDE
        end
        return 1
    end
end

function CHOOSERS.WeightedCh3(placement)
    local ch3 = CHOOSERS.Ch3(placement)

    return function(text)
        local attempt = text
        local position
        for try = 0, HASH_TRIES - 1 do
            position = ch3(attempt)
            if spooky32(attempt, 0xface2014) < placement.thresholds[position] then
                break
            end
            attempt = text .. tostring(try):reverse()
        end
        return position
    end
end

function CHOOSERS.Crc32(placement)
    return function(text)
        return (crc32(text) & 0x7fffffff) % placement.count + 1
    end
end

function CHOOSERS.Rendezvous(placement)
    local multiplier <const> = 0x9ddfea08eb382d69
    local tag_hashes = {}
    for position, tag in ipairs(placement.tags) do
        tag_hashes[position] = murmur(tag, MURMUR_SEED)
    end

    return function(text)
        local key_hash = murmur(text, 2718281828)
        local best
        local best_score = -1
        for position, tag_hash in ipairs(tag_hashes) do
            local sum = (key_hash ~ tag_hash) * multiplier
            sum = (tag_hash ~ sum ~ (sum >> 47)) * multiplier
            sum = (sum ~ (sum >> 47)) * multiplier

            -- This is the sum without a sign, rounded to a float.
            local score = (sum >> 11) * 2048.0 + (sum & 2047)
            if score >= best_score then
                best = position
                best_score = score
            end
        end
        return best
    end
end

function CHOOSERS.ConstShard(placement)
    local ch3 = CHOOSERS.Ch3(placement)

    return function(text)
        local shard = tonumber(text:match("^[^:]*:(%d+):") or "")
        if shard and shard < placement.count then
            return shard + 1
        end
        return ch3(text)
    end
end

-- Jump consistent hashing.
local function jump(state, count)
    local position = 0
    local next_position = 0
    while next_position < count do
        position = next_position
        state = state * 2862933555777941757 + 1
        next_position = math.floor((position + 1) * (2 ^ 31 / ((state >> 33) + 1)))
    end
    return position + 1
end

-- Returns locate(key, is_base64), which returns the position of the child that holds a key.
local function new_locator(placement)
    local salt = placement.salt or ""

    -- With hashing Jump, a key is hashed as the client wrote it. A pool and a HashRoute differ.
    if placement.name == "PoolJump" then
        return function(key)
            return jump(xxh3(hashed_part(key)), placement.count)
        end
    elseif placement.name == "RouteJump" then
        return function(key)
            return jump(fnv(salt .. hashed_part(key)), placement.count)
        end
    end

    local choose = CHOOSERS[placement.name](placement)
    local skips_prefix = placement.skips_prefix
    return function(key, is_base64)
        if is_base64 then
            key = decode_base64(key)
        end
        return choose(hashed_part(key, skips_prefix) .. salt)
    end
end

local function locate_request(locate, request)
    return locate(request:key(), has_meta_flag(request, "b"))
end

-- Returns a number that is the same for as long as this pod lives, and differs between pods.
local function pod_hash(salt)
    return fnv((os.getenv("HOSTNAME") or "") .. "/" .. salt)
end
