-- Part 9: BigValueRoute, which stores a large value as several items.
--
-- The format is mcrouter's, so that each can read what the other wrote. The pieces have the keys "key:0:suffix",
-- "key:1:suffix" and so on. The key itself gets the index "1-count-suffix", and a flag that marks it as one. Each write
-- has its own suffix, and stores the index last, so no reader gets pieces of two values.

local BIG_VALUE_FLAG <const> = 0x8000
-- This leaves room for the position and the suffix in the key of a piece.
local MAX_SPLIT_KEY_BYTES <const> = 227
-- The operations that store a whole value.
local CAN_SPLIT = { set = true, add = true, replace = true, cas = true }

-- A BigValues sends the requests of one slot. Its first handle is for the key itself, and the others for pieces.
local BigValues = {}
BigValues.__index = BigValues

local function piece_key(key, position, suffix)
    return key .. ":" .. (position - 1) .. ":" .. suffix
end

-- Sends a request for each piece, and returns their replies in order. new_request(position) makes one.
function BigValues:send_pieces(count, new_request)
    for position = 1, count do
        self.context:enqueue(new_request(position), self.handles[position + 1])
    end
    self.context:wait_cond(count, mcp.WAIT_ANY)

    local replies = {}
    for position = 1, count do
        replies[position] = self.replies[self.handles[position + 1]]
    end
    return replies
end

-- Returns the text of a meta flag among tokens, or "0".
local function flag_value(tokens, flag)
    local position = find_flag(tokens, flag)
    return position and tokens[position]:sub(2) or "0"
end

-- Changes the tokens of a store into those that store an index. Returns the flags and the expiry that it had.
local function rewrite_for_index(request, tokens, index)
    if request:command() ~= mcp.CMD_MS then
        local flags = tokens[3]
        tokens[3] = tonumber(flags) | BIG_VALUE_FLAG
        tokens[5] = #index
        return flags, tokens[4]
    end

    local flags = flag_value(tokens, "F")
    local exptime = flag_value(tokens, "T")
    tokens[find_flag(tokens, "F") or #tokens + 1] = "F" .. (tonumber(flags) | BIG_VALUE_FLAG)
    tokens[3] = #index
    return flags, exptime
end

-- Returns an error for a store. As on a single server, the value that a set should have replaced is deleted.
function BigValues:refuse_store(request, text)
    if operation_of(request) == "set" then
        self.context:enqueue_and_wait(mcp.request(meta_command_for("md", request) .. "\r\n"), self.handles[1])
    end
    return self.make_reply(text)
end

function BigValues:store(request, tokens, size)
    local threshold = self.node.threshold
    local count = (size + threshold - 1) // threshold
    -- Pods that start in the same second can have the same random numbers.
    local suffix = (math.random(0) ~ pod_hash("")) >> 1
    local key = request:key()
    if count >= #self.handles then
        return self:refuse_store(request, "SERVER_ERROR object too large for cache")
    elseif has_meta_flag(request, "b") or #key > MAX_SPLIT_KEY_BYTES then
        return self:refuse_store(request, "CLIENT_ERROR a value this large needs a plain key of at most 227 bytes")
    end

    local index = "1-" .. count .. "-" .. suffix
    local flags, exptime = rewrite_for_index(request, tokens, index)
    local value = request:raw_value()
    collect_garbage_for(2 * size)

    local replies = self:send_pieces(count, function(position)
        local piece = value:sub((position - 1) * threshold + 1, math.min(position * threshold, size))
        local line = table.concat({ "set", piece_key(key, position, suffix), flags, exptime, #piece }, " ")
        return mcp.request(line .. "\r\n", piece .. "\r\n")
    end)
    for _, reply in ipairs(replies) do
        if not is_success(reply) then
            return self:refuse_store(request, "SERVER_ERROR a piece of the value could not be stored")
        end
    end

    local store_index = mcp.request(table.concat(tokens, " ") .. "\r\n", index .. "\r\n")
    return self.context:enqueue_and_wait(store_index, self.handles[1])
end

-- Returns the first line and the value of a reply that has one, and what follows up to the last line end. That is
-- "\r\nEND" if the client asked for only this key.
local function split_reply(reply)
    local raw = reply:raw_string()
    local line_end = raw:find("\r\n", 1, true)
    local value_end = line_end + 1 + reply:vlen()
    return raw:sub(1, line_end - 1), raw:sub(line_end + 2, value_end), raw:sub(value_end + 1, -3)
end

-- Returns the value that an index stands for. Otherwise it returns nil, and the reply for the client.
function BigValues:join_pieces(request, index)
    local count, suffix = index:match("^1%-(%d%d?%d?%d?%d?%d?)%-(%d+)$")
    count = tonumber(count or "0")
    local key = request:key()
    if count == 0 or not is_usable_key(piece_key(key, count, suffix)) then
        return nil, self.make_reply(miss_text(request))
    elseif count >= #self.handles then
        return nil, self.make_reply("SERVER_ERROR the value has more pieces than this router can join")
    end

    local replies = self:send_pieces(count, function(position)
        return mcp.request("get " .. piece_key(key, position, suffix) .. "\r\n")
    end)
    local pieces = {}
    for position, reply in ipairs(replies) do
        if is_miss(reply) then
            return nil, self.make_reply(miss_text(request))
        elseif not is_success(reply) then
            return nil, self.make_reply("SERVER_ERROR a piece of the value could not be read")
        end
        pieces[position] = select(2, split_reply(reply))
        reply:close()
    end
    return table.concat(pieces)
end

-- Returns the first line of a hit with other flags and another size. A meta reply has flags only on request.
local function rewrite_hit(request, line, flags, size)
    if not IS_META[request:command()] then
        local before_flags, after_size = line:match("^(VALUE [^ ]+) %d+ %d+(.*)$")
        return before_flags .. " " .. flags .. " " .. size .. after_size
    end
    line = line:gsub("^VA %d+", "VA " .. size)
    line = line:gsub(" s%d+", " s" .. size)
    return (line:gsub(" f%d+", request:has_flag("f") and " f" .. flags or ""))
end

function BigValues:read(request)
    -- Only the flags tell an index from a value, and only the pieces give the size.
    local sent = request
    local wants_value = not IS_META[request:command()] or request:has_flag("v")
    if IS_META[request:command()] and not (wants_value and request:has_flag("f")) then
        local tokens = tokens_of(request)
        for _, flag in ipairs({ "f", "v" }) do
            if not request:has_flag(flag) then
                tokens[#tokens + 1] = flag
            end
        end
        sent = copy_with_tokens(request, tokens)
    end
    local reply = self.context:enqueue_and_wait(sent, self.handles[1])
    if not is_success(reply) then
        return reply
    end

    local line, value, ending = split_reply(reply)
    local flags = tonumber(line:match("^VALUE [^ ]+ (%d+)") or line:match(" f(%d+)"))
    if flags & BIG_VALUE_FLAG ~= 0 then
        local instead
        value, instead = self:join_pieces(request, value)
        if not value then
            return instead
        end
        if self.node.hides_flag then
            flags = flags ~ BIG_VALUE_FLAG
        end
    elseif sent == request then
        return reply
    end

    collect_garbage_for(2 * #value)
    line = rewrite_hit(request, line, flags, #value)
    if not wants_value then
        return self.make_reply((line:gsub("^VA %d+", "HD")))
    end
    return self.make_reply(line .. "\r\n" .. value .. ending)
end

function BigValues:serve(request)
    local operation = operation_of(request)
    if CAN_SPLIT[operation] then
        local tokens = tokens_of(request)
        local size = tonumber(tokens[request:command() == mcp.CMD_MS and 3 or 5])
        if size > self.node.threshold then
            return self:store(request, tokens, size)
        end
    elseif IS_READ[operation] and operation ~= "metaget" then
        if not IS_META[request:command()] or request:has_flag("v") or request:has_flag("s") or request:has_flag("f") then
            return self:read(request)
        end
    end
    return self.context:enqueue_and_wait(request, self.handles[1])
end

function ROUTES.BigValueRoute(node, children)
    local targets = {}
    for i = 1, node.max_pieces + 1 do
        targets[i] = children[1]
    end

    return new_replying_route("big-value", targets, function(context, handles, make_reply)
        local big_values = setmetatable({
            node = node,
            context = context,
            handles = handles,
            make_reply = make_reply,
            replies = collect_replies(context, handles),
        }, BigValues)

        return function(request)
            return big_values:serve(request)
        end
    end)
end
