-- Part 13: keeping incr and decr away from values that are not numbers.
--
-- A server would answer CLIENT_ERROR, and the proxy would then drop the connection that all clients share. So
-- the router first reads the item from each pool that the request could reach.

local IS_ARITHMETIC = { [mcp.CMD_INCR] = true, [mcp.CMD_DECR] = true, [mcp.CMD_MA] = true }
local NOT_A_NUMBER_ERROR <const> = "CLIENT_ERROR cannot increment or decrement non-numeric value"

-- The route types whose reply to incr and decr comes from their first child.
local WRITES_TO_FIRST_CHILD = { MissFailoverRoute = true, WarmUpRoute = true, L1L2CacheRoute = true }

-- Finds each pool that incr or decr can reach from a node. key_changes lists the ids of the ModifyKeyRoutes on the way
-- to that node. found gets the pool's id and its key_changes, under a name that is made of both.
local function find_counter_pools(nodes, node_id, key_changes, found)
    local node = nodes[node_id]
    local children = node.children or {}
    if node.pool or node.is_pool then
        found[node_id .. " " .. table.concat(key_changes, " ")] = { id = node_id, key_changes = key_changes }
        children = {}
    elseif node.type == "OperationSelectorRoute" then
        local incr_child = children[node.policies.incr or node.default]
        local decr_child = children[node.policies.decr or node.default]
        children = { incr_child, decr_child }
    elseif node.type == "ShadowRoute" then
        -- A client must not have to wait for a shadow.
        children = { table.unpack(children, 1, node.placement.count) }
    elseif node.type == "ModifyKeyRoute" then
        key_changes = { table.unpack(key_changes) }
        table.insert(key_changes, node_id)
    elseif WRITES_TO_FIRST_CHILD[node.type] then
        children = { children[1] }
    end

    for i, child in ipairs(children) do
        -- incr and decr usually share a child. Visiting it twice would double the work at each level.
        if child ~= children[i - 1] then
            find_counter_pools(nodes, child, key_changes, found)
        end
    end
    return found
end

-- Returns the key under which a pool from find_counter_pools gets a request, or nil if no server would accept that.
local function key_in_pool(nodes, pool, key)
    if #pool.key_changes == 0 then
        return key
    end
    for _, node_id in ipairs(pool.key_changes) do
        key = modified_key(nodes[node_id], key)
    end
    return is_usable_key(key) and key or nil
end

-- Whether a server would take the value in a reply for a number.
local function holds_number(reply)
    local size = reply:vlen()
    if not reply.raw_string then
        -- Before memcached 1.6.40, a script can see only the size. The largest counter has 20 digits.
        return size >= 1 and size <= 20
    end
    if size > 1024 then
        return false
    end

    local after_first_line = reply:raw_string():match("^[^\n]*\n(.*)$")
    local value = after_first_line:sub(1, size)
    -- A server allows spaces, a plus sign and zeros before the number, and any text after a space.
    local digits = (value .. " "):match("^%s*%+?0*(%d+)[%s\0]")
    return digits and is_uint64(digits)
end

-- Returns the request that reads the counter of an incr, decr or ma from a pool that has it under key.
local function counter_read_for(request, key)
    if request:command() == mcp.CMD_MA or key == "noreply" then
        local base64_flag = has_meta_flag(request, "b") and " b" or ""
        return mcp.request("mg " .. key .. base64_flag .. " v\r\n")
    end
    -- A server whose clients send only classic commands may not know the meta commands.
    return mcp.request("get " .. key .. "\r\n")
end

-- Returns check_counter(request, key_by_handle). That reads the counter through each of the given handles, and
-- returns the text to answer the client with, or nil if the request can be sent.
local function new_counter_check(context, pool_handles)
    local replies = collect_replies(context, pool_handles)

    return function(request, key_by_handle)
        local reads = 0
        for handle, key in pairs(key_by_handle) do
            context:enqueue(counter_read_for(request, key), handle)
            reads = reads + 1
        end
        if reads == 0 then
            return nil
        end
        context:wait_cond(reads, mcp.WAIT_ANY)

        local misses = 0
        for handle in pairs(key_by_handle) do
            local reply = replies[handle]
            if is_success(reply) and not holds_number(reply) then
                return NOT_A_NUMBER_ERROR
            elseif is_miss(reply) then
                misses = misses + 1
            end
        end

        -- Answer a miss here. If the request were sent, it could meet a text that another client has just stored.
        if misses == reads and not has_meta_flag(request, "N") then
            return miss_text(request)
        end
        return nil
    end
end
