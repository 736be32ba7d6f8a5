-- Refusing what a server would refuse.
--
-- When a server answers CLIENT_ERROR or ERROR, the proxy drops the connection that all clients
-- share, and fails every request on it: https://github.com/memcached/memcached/issues/1164
-- So no request may reach a server unless it is well formed.

local MAX_KEY = 250
-- The proxy takes 500 bytes, and routes need room to edit a line.
local MAX_LINE = 480
-- Servers take 19, and a route may add an expiry.
local MAX_WORDS = 18
local MAX_OPAQUE = 31
local MALFORMED = "bad command line format"

-- Whether word is a number from 0 to most. That is text, since Lua's integers end at 2^63.
local function is_within(word, most)
    local digits = #word <= #most and word:match("^%d+$")
    return digits and (#digits < #most or digits <= most)
end

local function is_unsigned_32(word)
    return is_within(word, "4294967295")
end

local function is_unsigned_64(word)
    return is_within(word, "18446744073709551615")
end

local function is_signed_32(word)
    return is_within(word:match("^%-?(.*)$"), "2147483647")
end

-- A classic store reads its flags and expiry as wide numbers, and cuts them down.
local function is_wide(word)
    return is_within(word, "9223372036854775807")
end

local function is_signed_wide(word)
    return is_wide(word:match("^%-?(.*)$"))
end

local function is_anything()
    return true
end

local STORE_ARGUMENTS = { is_wide, is_signed_wide, is_unsigned_32 }

-- For each classic command that changes an item, what follows the key.
local ARGUMENTS = {
    [mcp.CMD_SET] = STORE_ARGUMENTS,
    [mcp.CMD_ADD] = STORE_ARGUMENTS,
    [mcp.CMD_REPLACE] = STORE_ARGUMENTS,
    [mcp.CMD_APPEND] = STORE_ARGUMENTS,
    [mcp.CMD_PREPEND] = STORE_ARGUMENTS,
    [mcp.CMD_CAS] = { is_wide, is_signed_wide, is_unsigned_32, is_unsigned_64 },
    [mcp.CMD_INCR] = { is_unsigned_64, fault = "invalid numeric delta argument" },
    [mcp.CMD_DECR] = { is_unsigned_64, fault = "invalid numeric delta argument" },
    [mcp.CMD_TOUCH] = { is_signed_32, fault = "invalid exptime argument" },
    [mcp.CMD_DELETE] = {},
}

-- For each meta flag, what may follow its letter.
local FLAGS = {
    N = is_signed_32, R = is_signed_32, T = is_signed_32, F = is_unsigned_32,
    C = is_unsigned_64, D = is_unsigned_64, E = is_unsigned_64, J = is_unsigned_64,
    O = function(token) return #token <= MAX_OPAQUE end,
    M = function(token) return #token == 1 end,
    q = function(token) return token == "" end,
}
for flag in ("bcfhklstuvxILP"):gmatch(".") do
    FLAGS[flag] = is_anything
end

local MODES = { [mcp.CMD_MS] = "^M[AEPRS]$", [mcp.CMD_MA] = "^M[DI+-]$" }

-- A key that ends a line must not look like the wish for no reply, which the proxy rewrites.
local function is_bad_key(key, ends_line)
    return #key > MAX_KEY or key:find("\0", 1, true) or ends_line and key == "noreply"
end

local function meta_fault(command, words)
    if #words > MAX_WORDS or is_bad_key(words[2]) then
        return MALFORMED
    end
    if command == mcp.CMD_MS and not is_unsigned_32(words[3]) then
        return MALFORMED
    end
    local seen = {}
    for i = command == mcp.CMD_MS and 4 or 3, #words do
        local word = words[i]
        local flag = word:sub(1, 1)
        if seen[flag] then
            return "duplicate flag"
        elseif not FLAGS[flag] then
            return "invalid flag"
        elseif not FLAGS[flag](word:sub(2)) or word:find("\0", 1, true) then
            return "bad token in command line format"
        elseif flag == "M" and not word:find(MODES[command] or "") then
            return "invalid mode"
        end
        seen[flag] = true
    end
    if not seen.b then
        return nil
    end

    local key = from_base64(words[2])
    if not key then
        return "error decoding key"
    end
    -- A server names some items by their raw key, and the rest of that line would pass for
    -- the reply to the next request.
    local names_key = command == mcp.CMD_ME or seen.k and (command == mcp.CMD_MG or command == mcp.CMD_MA)
    if names_key and key:find("\n", 1, true) then
        return "a key with a line feed cannot be returned"
    end
end

local function classic_fault(command, words)
    if command == mcp.CMD_GAT or command == mcp.CMD_GATS then
        if not is_signed_32(words[2]) then
            return "invalid exptime argument"
        end
        return is_bad_key(words[3]) and MALFORMED or nil
    end
    local arguments = ARGUMENTS[command]
    if #words ~= 2 + #arguments or is_bad_key(words[2], #words == 2) then
        return MALFORMED
    end
    for i, fits in ipairs(arguments) do
        if not fits(words[2 + i]) then
            return arguments.fault or MALFORMED
        end
    end
end

-- Has a request end in two bytes, as raw_line assumes and a client may not have sent it.
-- Returns false if it is too long for that.
local function mend_line_end(request)
    if not request.raw_line then
        return true
    end
    local line = request:raw_line()
    if #line > MAX_LINE then
        return false
    end
    request:token(1, line:match("^%l+"))
    return true
end

-- Returns what is wrong with a request, if anything, and whether the client wants no reply.
-- It takes noreply off, since the proxy would pass it on misspelt.
local function admit(request, command)
    if command == mcp.CMD_GET or command == mcp.CMD_GETS then
        return is_bad_key(request:key(), true) and MALFORMED or nil, false
    end
    local fits = mend_line_end(request)
    local words = words_of(request)
    local written = #words
    local silent = ARGUMENTS[command] and written > 2 and words[written] == "noreply"
    if not fits then
        return "request too long", silent
    elseif META[command] then
        return meta_fault(command, words), false
    end

    if silent then
        words[written] = nil
    end
    -- Old clients send a delay, which no server honours and some refuse.
    if command == mcp.CMD_DELETE and #words == 3 and is_wide(words[3]) then
        words[3] = nil
    end
    local fault = classic_fault(command, words)
    if not fault then
        for position = written, #words + 1, -1 do
            request:token(position, "")
        end
    end
    return fault, silent
end
