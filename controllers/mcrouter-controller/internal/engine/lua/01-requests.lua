-- The script of memcached's built-in proxy. It is the same for every Mcrouter. The pools and routes are in
-- routes.lua beside it, which holds only data.
--
-- The controller joins its source files in the order of their names, so each part can use the local names of
-- the parts before it. Lua allows 200 such names in all. The proxy calls mcp_config_pools and
-- mcp_config_routes, at the very end, and every request enters through new_frontend or new_plain_get_route.

-- Part 1: reading and rewriting requests.

local MAX_KEY_BYTES <const> = 250

-- mcrouter's name for each command. That of mg, ms and ma depends on their flags: see operation_of.
local OPERATIONS = {
    [mcp.CMD_GET] = "get",
    [mcp.CMD_GETS] = "gets",
    [mcp.CMD_GAT] = "gat",
    [mcp.CMD_GATS] = "gats",
    [mcp.CMD_SET] = "set",
    [mcp.CMD_ADD] = "add",
    [mcp.CMD_REPLACE] = "replace",
    [mcp.CMD_CAS] = "cas",
    [mcp.CMD_APPEND] = "append",
    [mcp.CMD_PREPEND] = "prepend",
    [mcp.CMD_TOUCH] = "touch",
    [mcp.CMD_INCR] = "incr",
    [mcp.CMD_DECR] = "decr",
    [mcp.CMD_DELETE] = "delete",
    [mcp.CMD_MD] = "delete",
    [mcp.CMD_ME] = "metaget",
}

-- The operation for each mode (flag M) of ms.
local META_SET_OPERATIONS = { E = "add", R = "replace", A = "append", P = "prepend" }

local IS_META = {
    [mcp.CMD_MG] = true,
    [mcp.CMD_MS] = true,
    [mcp.CMD_MD] = true,
    [mcp.CMD_MA] = true,
    [mcp.CMD_ME] = true,
}
local IS_READ = { get = true, gets = true, gat = true, gats = true, metaget = true }
local IS_STORE = { set = true, add = true, replace = true, cas = true, append = true, prepend = true }

local function has_meta_flag(request, flag)
    return IS_META[request:command()] and request:has_flag(flag)
end

-- Returns mcrouter's name for what a request does. mcrouter has no meta commands, so each counts as the
-- classic command with the same effect.
local function operation_of(request)
    local command = request:command()
    if command == mcp.CMD_MG then
        local touches = request:has_flag("T")
        if request:has_flag("c") then
            return touches and "gats" or "gets"
        end
        return touches and "gat" or "get"
    end
    if command ~= mcp.CMD_MS and command ~= mcp.CMD_MA then
        return OPERATIONS[command]
    end

    local _, mode = request:flag_token("M")
    mode = (mode or ""):upper()
    if command == mcp.CMD_MA then
        local decrements = mode == "D" or mode == "-"
        return decrements and "decr" or "incr"
    end
    local operation = META_SET_OPERATIONS[mode]
    if operation then
        return operation
    end
    return request:has_flag("C") and "cas" or "set"
end

-- Whether a request changes nothing. gat and gats change the expiry, and flag N creates an item.
local function is_plain_read(request, operation)
    local is_get = operation == "get" or operation == "gets" or operation == "metaget"
    return is_get and not has_meta_flag(request, "N")
end

local function is_gat(request)
    local command = request:command()
    return command == mcp.CMD_GAT or command == mcp.CMD_GATS
end

-- Returns the position of the key among a request's tokens. Only gat and gats put the expiry before it.
local function key_position(request)
    return is_gat(request) and 3 or 2
end

-- Returns the tokens of a request's command line as a list.
local function tokens_of(request)
    local tokens = {}
    if request.raw_line then
        -- From memcached 1.6.40 on, request:token returns the key whichever position it is given.
        for token in request:raw_line():gmatch("[^ ]+") do
            tokens[#tokens + 1] = token
        end
    else
        for i = 1, request:ntokens() do
            tokens[i] = request:token(i)
        end
    end
    return tokens
end

-- Returns the position of a meta flag among tokens, or nil.
local function find_flag(tokens, flag)
    for i = 3, #tokens do
        if tokens[i]:sub(1, 1) == flag then
            return i
        end
    end
    return nil
end

-- Runs the garbage collector in proportion to a copied value. The collector does not see the memory of the
-- values that requests hold, and would otherwise let them pile up.
local function collect_garbage_for(value_bytes)
    if value_bytes > 4096 then
        collectgarbage("step", value_bytes // 1024)
    end
end

-- Returns a copy of a request with another command line. A request that has been enqueued must not be edited,
-- because other routes may be sending the same bytes.
local function copy_with_tokens(request, tokens)
    if IS_STORE[operation_of(request)] then
        local size_position = request:command() == mcp.CMD_MS and 3 or 5
        collect_garbage_for(tonumber(tokens[size_position]) or 0)
    end
    return mcp.request(table.concat(tokens, " ") .. "\r\n", request)
end

local function copy_with_key(request, key)
    local tokens = tokens_of(request)
    tokens[key_position(request)] = key
    return copy_with_tokens(request, tokens)
end

-- Returns a copy of a meta request without some flags, which are given as a string of their letters.
local function copy_without_flags(request, flags)
    local tokens = tokens_of(request)
    for flag in flags:gmatch(".") do
        local position = find_flag(tokens, flag)
        if position then
            table.remove(tokens, position)
        end
    end
    return copy_with_tokens(request, tokens)
end

-- Returns the start of a meta command for the same key as request. Only ms takes value_size.
local function meta_command_for(command, request, value_size)
    local size = value_size and " " .. value_size or ""
    local base64_flag = has_meta_flag(request, "b") and " b" or ""
    return command .. " " .. request:key() .. size .. base64_flag
end

local BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

-- Returns the decoded bytes, or nil if text is not base64.
local function decode_base64(text)
    local digits = text:match("^([%w+/]+)=?=?$")
    if not digits or #text % 4 ~= 0 then
        return nil
    end

    local bytes = {}
    local bits = 0
    local bit_count = 0
    for digit in digits:gmatch(".") do
        local value = BASE64_DIGITS:find(digit, 1, true) - 1
        bits = (bits << 6) | value
        bit_count = bit_count + 6
        if bit_count >= 8 then
            bit_count = bit_count - 8
            bytes[#bytes + 1] = (bits >> bit_count) & 0xff
        end
    end
    return string.char(table.unpack(bytes))
end

-- Returns the key as a server stores it. A meta command with flag b gives its key in base64.
local function stored_key(request)
    local key = request:key()
    if has_meta_flag(request, "b") then
        return decode_base64(key) or key
    end
    return key
end
