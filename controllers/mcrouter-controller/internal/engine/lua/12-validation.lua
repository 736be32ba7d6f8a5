-- Part 12: refusing the requests that a server would refuse.
--
-- When a server answers CLIENT_ERROR or ERROR, the proxy drops its connection to that server, which all clients
-- share, and fails every request on it: https://github.com/memcached/memcached/issues/1164
-- So a request must not reach a server unless it is well formed.

-- The proxy takes 500 bytes, and routes need room to edit a line.
local MAX_LINE_BYTES <const> = 480
-- Servers take 19 tokens, and a route may add an expiry.
local MAX_META_TOKENS <const> = 18
local MAX_OPAQUE_BYTES <const> = 31
local BAD_FORMAT <const> = "bad command line format"

-- Whether token is a number from 0 to limit. Both are compared as text, because Lua's integers end at 2^63.
local function is_number_up_to(token, limit)
    local digits = #token <= #limit and token:match("^%d+$")
    return digits and (#digits < #limit or digits <= limit)
end

local function is_uint32(token)
    return is_number_up_to(token, "4294967295")
end

local function is_uint63(token)
    return is_number_up_to(token, "9223372036854775807")
end

local function is_uint64(token)
    return is_number_up_to(token, "18446744073709551615")
end

local function is_int32(token)
    local magnitude = token:match("^%-?(.*)$")
    return is_number_up_to(magnitude, "2147483647")
end

local function is_int64(token)
    local magnitude = token:match("^%-?(.*)$")
    return is_uint63(magnitude)
end

-- Flags, expiry and size. A server parses the first two as 64-bit numbers, and truncates them.
local STORE_ARGUMENTS = { is_uint63, is_int64, is_uint32 }

-- For each classic command that changes an item, a check for each token after the key. The field error is the
-- server's message for a bad one, where that is not BAD_FORMAT.
local CLASSIC_ARGUMENTS = {
    [mcp.CMD_SET] = STORE_ARGUMENTS,
    [mcp.CMD_ADD] = STORE_ARGUMENTS,
    [mcp.CMD_REPLACE] = STORE_ARGUMENTS,
    [mcp.CMD_APPEND] = STORE_ARGUMENTS,
    [mcp.CMD_PREPEND] = STORE_ARGUMENTS,
    [mcp.CMD_CAS] = { is_uint63, is_int64, is_uint32, is_uint64 },
    [mcp.CMD_INCR] = { is_uint64, error = "invalid numeric delta argument" },
    [mcp.CMD_DECR] = { is_uint64, error = "invalid numeric delta argument" },
    [mcp.CMD_TOUCH] = { is_int32, error = "invalid exptime argument" },
    [mcp.CMD_DELETE] = {},
}

-- For each meta flag, a check for the text that follows its letter.
local META_FLAG_CHECKS = {
    N = is_int32,
    R = is_int32,
    T = is_int32,
    F = is_uint32,
    C = is_uint64,
    D = is_uint64,
    E = is_uint64,
    J = is_uint64,
    O = function(opaque)
        return #opaque <= MAX_OPAQUE_BYTES
    end,
    M = function(mode)
        return #mode == 1
    end,
    q = function(text)
        return text == ""
    end,
}
-- A server accepts any text after these.
for flag in ("bcfhklstuvxILP"):gmatch(".") do
    META_FLAG_CHECKS[flag] = function()
        return true
    end
end

-- The modes of the commands that use flag M. The other commands ignore it.
local META_MODE_PATTERNS = { [mcp.CMD_MS] = "^M[AEPRS]$", [mcp.CMD_MA] = "^M[DI+-]$" }

-- A key that ends a line must not be "noreply", because the proxy takes that for the option and rewrites it.
local function is_bad_key(key, ends_line)
    return #key > MAX_KEY_BYTES or key:find("\0", 1, true) or (ends_line and key == "noreply")
end

-- Returns the error message for a meta command, or nil if it is well formed.
local function check_meta_command(command, tokens)
    if #tokens > MAX_META_TOKENS or is_bad_key(tokens[2]) then
        return BAD_FORMAT
    end

    local first_flag_position = 3
    if command == mcp.CMD_MS then
        if not is_uint32(tokens[3]) then
            return BAD_FORMAT
        end
        first_flag_position = 4
    end

    local flags = {}
    for i = first_flag_position, #tokens do
        local token = tokens[i]
        local flag = token:sub(1, 1)
        local is_valid = META_FLAG_CHECKS[flag]
        if flags[flag] then
            return "duplicate flag"
        elseif not is_valid then
            return "invalid flag"
        elseif not is_valid(token:sub(2)) or token:find("\0", 1, true) then
            return "bad token in command line format"
        elseif flag == "M" and not token:find(META_MODE_PATTERNS[command] or "") then
            return "invalid mode"
        end
        flags[flag] = true
    end
    if not flags.b then
        return nil
    end

    local key = decode_base64(tokens[2])
    if not key then
        return "error decoding key"
    end
    -- A server puts the decoded key in some replies. What follows a line feed in it would be taken for the
    -- reply to the next request.
    local reply_has_key = command == mcp.CMD_ME or (flags.k and (command == mcp.CMD_MG or command == mcp.CMD_MA))
    if reply_has_key and key:find("\n", 1, true) then
        return "a key with a line feed cannot be returned"
    end
    return nil
end

-- Returns the error message for a classic command other than get and gets, or nil if it is well formed.
local function check_classic_command(command, tokens)
    if command == mcp.CMD_GAT or command == mcp.CMD_GATS then
        if not is_int32(tokens[2]) then
            return "invalid exptime argument"
        end
        if is_bad_key(tokens[3]) then
            return BAD_FORMAT
        end
        return nil
    end

    local arguments = CLASSIC_ARGUMENTS[command]
    local key_ends_line = #tokens == 2
    if #tokens ~= 2 + #arguments or is_bad_key(tokens[2], key_ends_line) then
        return BAD_FORMAT
    end
    for i, is_valid in ipairs(arguments) do
        if not is_valid(tokens[2 + i]) then
            return arguments.error or BAD_FORMAT
        end
    end
    return nil
end

-- Makes a request's line end in "\r\n". raw_line assumes that it does, but a client may send only "\n".
-- Returns false if the line is too long to be edited.
local function normalize_line_end(request)
    if not request.raw_line then
        return true
    end
    local line = request:raw_line()
    if #line > MAX_LINE_BYTES then
        return false
    end
    -- Setting any token makes the proxy write the line again.
    local command_name = line:match("^%l+")
    request:token(1, command_name)
    return true
end

-- Any number of up to nine digits is valid as flags, expiry or size.
local SMALL_NUMBER = "%d" .. ("%d?"):rep(8)
local ORDINARY_STORE_LINE = "^%l+ [^ \0]+" .. (" " .. SMALL_NUMBER):rep(3) .. "$"

-- Whether a request is a well-formed set or the like, with small numbers and without noreply. Nearly all writes are,
-- and one pattern is much faster than a check of each token.
local function is_ordinary_store(request, command)
    if CLASSIC_ARGUMENTS[command] ~= STORE_ARGUMENTS or not request.raw_line then
        return false
    end
    local line = request:raw_line()
    return #line <= MAX_KEY_BYTES and line:find(ORDINARY_STORE_LINE) ~= nil
end

-- Returns the error message for a request, or nil, and whether the request had noreply. It removes noreply from
-- a valid request, because the proxy would pass that on misspelled.
local function validate_request(request, command)
    if command == mcp.CMD_GET or command == mcp.CMD_GETS then
        if is_bad_key(request:key(), true) then
            return BAD_FORMAT, false
        end
        return nil, false
    end

    local line_fits = normalize_line_end(request)
    if is_ordinary_store(request, command) then
        return nil, false
    end

    local tokens = tokens_of(request)
    local token_count = #tokens
    local noreply = CLASSIC_ARGUMENTS[command] and token_count > 2 and tokens[token_count] == "noreply"
    if not line_fits then
        return "request too long", noreply
    end
    if IS_META[command] then
        return check_meta_command(command, tokens), false
    end

    if noreply then
        tokens[token_count] = nil
    end
    -- Old clients send a delay with delete. No server honours it, and some refuse it.
    if command == mcp.CMD_DELETE and #tokens == 3 and is_uint63(tokens[3]) then
        tokens[3] = nil
    end
    local message = check_classic_command(command, tokens)
    if message then
        return message, noreply
    end

    -- Remove from the request what was removed from the list.
    for position = token_count, #tokens + 1, -1 do
        request:token(position, "")
    end
    return nil, noreply
end
