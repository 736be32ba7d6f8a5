-- The router's program, the same for every resource. What to route is in the data
-- file beside it, which holds strings and numbers and is never given a function.

-- Reading and rewriting requests.

local OPERATION = {
    [mcp.CMD_GET] = "get", [mcp.CMD_GETS] = "gets", [mcp.CMD_GAT] = "gat", [mcp.CMD_GATS] = "gats",
    [mcp.CMD_SET] = "set", [mcp.CMD_ADD] = "add", [mcp.CMD_REPLACE] = "replace", [mcp.CMD_CAS] = "cas",
    [mcp.CMD_APPEND] = "append", [mcp.CMD_PREPEND] = "prepend", [mcp.CMD_TOUCH] = "touch",
    [mcp.CMD_INCR] = "incr", [mcp.CMD_DECR] = "decr", [mcp.CMD_DELETE] = "delete",
    [mcp.CMD_MD] = "delete", [mcp.CMD_ME] = "metaget",
}
local META = { [mcp.CMD_MG] = true, [mcp.CMD_MS] = true, [mcp.CMD_MD] = true, [mcp.CMD_MA] = true, [mcp.CMD_ME] = true }
local META_STORE = { E = "add", R = "replace", A = "append", P = "prepend" }
local READS = { get = true, gets = true, gat = true, gats = true, metaget = true }
local STORES = { set = true, add = true, replace = true, cas = true, append = true, prepend = true }

local function has_flag(request, flag)
    return META[request:command()] and request:has_flag(flag)
end

-- mcrouter has no meta commands, so each counts as the classic one that does the same.
local function operation(request)
    local command = request:command()
    if command == mcp.CMD_MG then
        return (request:has_flag("T") and "gat" or "get") .. (request:has_flag("c") and "s" or "")
    elseif command == mcp.CMD_MS or command == mcp.CMD_MA then
        local _, mode = request:flag_token("M")
        mode = (mode or ""):upper()
        if command == mcp.CMD_MA then
            return (mode == "D" or mode == "-") and "decr" or "incr"
        end
        return META_STORE[mode] or request:has_flag("C") and "cas" or "set"
    end
    return OPERATION[command]
end

local function is_gat(request)
    local command = request:command()
    return command == mcp.CMD_GAT or command == mcp.CMD_GATS
end

local function key_position(request)
    return is_gat(request) and 3 or 2
end

-- From 1.6.40 on, token returns the key whichever word it is asked for.
local function words_of(request)
    local words = {}
    if request.raw_line then
        for word in request:raw_line():gmatch("[^ ]+") do
            words[#words + 1] = word
        end
    else
        for i = 1, request:ntokens() do
            words[i] = request:token(i)
        end
    end
    return words
end

-- The position of a meta flag among a request's words.
local function find_flag(words, flag)
    for i = 3, #words do
        if words[i]:sub(1, 1) == flag then
            return i
        end
    end
end

-- The collector does not see the values that requests hold, and would let them pile up.
local function account_for(bytes)
    if bytes > 4096 then
        collectgarbage("step", bytes // 1024)
    end
end

-- A copy of a request with other words. Once a request is on its way it must not be
-- edited, since other routes may be sending the same bytes.
local function reworded(request, words)
    if STORES[operation(request)] then
        account_for(tonumber(words[request:command() == mcp.CMD_MS and 3 or 5]) or 0)
    end
    return mcp.request(table.concat(words, " ") .. "\r\n", request)
end

local function without_flags(request, flags)
    local words = words_of(request)
    for flag in flags:gmatch(".") do
        local at = find_flag(words, flag)
        if at then
            table.remove(words, at)
        end
    end
    return reworded(request, words)
end

-- The start of a meta command for the same key as request.
local function meta_line(command, request, size)
    return command .. " " .. request:key() .. (size and " " .. size or "") .. (has_flag(request, "b") and " b" or "")
end

local BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

-- Returns the bytes that text stands for, or nil if it is not base64.
local function from_base64(text)
    local digits = text:match("^([%w+/]+)=?=?$")
    if not digits or #text % 4 ~= 0 then
        return nil
    end
    local bytes, bits, count = {}, 0, 0
    for digit in digits:gmatch(".") do
        bits = (bits << 6) | (BASE64:find(digit, 1, true) - 1)
        count = count + 6
        if count >= 8 then
            count = count - 8
            bytes[#bytes + 1] = (bits >> count) & 0xff
        end
    end
    return string.char(table.unpack(bytes))
end

-- The key as a server stores it.
local function stored_key(request)
    local key = request:key()
    return has_flag(request, "b") and from_base64(key) or key
end

-- FNV-1a, with a final mix so that similar texts differ in their high bits too.
local function hash(text)
    local sum = 0xcbf29ce484222325
    for i = 1, #text do
        sum = (sum ~ text:byte(i)) * 0x100000001b3
    end
    sum = (sum ~ (sum >> 33)) * 0xff51afd7ed558ccd
    return sum ~ (sum >> 33)
end
