-- Keeping incr and decr from a value that is no number.
--
-- A server would answer CLIENT_ERROR, which costs every client the connection. So the router
-- first reads the item from each pool that the request could reach.

local COUNTS = { [mcp.CMD_INCR] = true, [mcp.CMD_DECR] = true, [mcp.CMD_MA] = true }
local NOT_A_NUMBER = "CLIENT_ERROR cannot increment or decrement non-numeric value"
-- The routes that send whatever is no read to their first child alone.
local WRITES_TO_FIRST = { MissFailoverRoute = true, WarmUpRoute = true, L1L2CacheRoute = true }

-- Returns, as a set, the pools that incr or decr can reach from a node.
local function counting_pools(nodes, id, found)
    local node = nodes[id]
    local children = node.children or {}
    if node.pool then
        found[id] = true
    elseif node.type == "OperationSelectorRoute" then
        children = { children[node.policies.incr or node.default], children[node.policies.decr or node.default] }
    elseif WRITES_TO_FIRST[node.type] then
        children = { children[1] }
    end
    for i, child in ipairs(children) do
        if child ~= children[i - 1] then
            counting_pools(nodes, child, found)
        end
    end
    return found
end

-- Whether a server would take the value in a reply for a number.
local function holds_number(reply)
    local size = reply:vlen()
    if not reply.raw_string then
        -- Before 1.6.40 a script can see only the size.
        return size >= 1 and size <= 20
    elseif size > 1024 then
        return false
    end
    local value = reply:raw_string():match("^[^\n]*\n(.*)$"):sub(1, size)
    local digits = (value .. " "):match("^%s*%+?0*(%d+)[%s\0]")
    return digits and is_unsigned_64(digits)
end

-- The read that shows the item of a request, under the key that a pool has for it.
local function look_at(request, key)
    if request:command() == mcp.CMD_MA or key == "noreply" then
        return mcp.request("mg " .. key .. (has_flag(request, "b") and " b" or "") .. " v\r\n")
    end
    -- A server that is sent only classic commands may know no others.
    return mcp.request("get " .. key .. "\r\n")
end

-- Returns a function that takes an incr or decr, with the key that it has on each of handles
-- that it could reach. That returns the text to answer with, or nil if the request may go on.
local function counter_guard(context, handles)
    local replies = collector(context, handles)
    return function(request, keys)
        local asked = 0
        for handle, key in pairs(keys) do
            context:enqueue(look_at(request, key), handle)
            asked = asked + 1
        end
        if asked == 0 then
            return nil
        end
        context:wait_cond(asked, mcp.WAIT_ANY)

        local missing = 0
        for handle in pairs(keys) do
            local reply = replies[handle]
            if succeeded(reply) and not holds_number(reply) then
                return NOT_A_NUMBER
            elseif absent(reply) then
                missing = missing + 1
            end
        end
        -- Sent on, it could meet a text that is being stored just now.
        if missing == asked and not has_flag(request, "N") then
            return nothing(request)
        end
    end
end
