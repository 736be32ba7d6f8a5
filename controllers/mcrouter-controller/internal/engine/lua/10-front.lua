-- What every request meets first: the checks, routing prefixes, key prefixes, and the wish for no reply.

-- The node that an entry has for a key: that of its longest matching prefix, or its default.
local function node_for(entry, key)
    for _, policy in ipairs(entry.policies) do
        if key:sub(1, #policy.prefix) == policy.prefix then
            return policy.node
        end
    end
    return entry.default
end

-- Whether text fits a pattern in which * stands for any characters.
local function fits(text, pattern)
    local at, first = 1, true
    for part, star in pattern:gmatch("([^*]*)(%*?)") do
        local start = star == "" and #text - #part + 1 or text:find(part, at, true)
        if not start or start < at or first and start ~= 1 or text:sub(start, start + #part - 1) ~= part then
            return false
        elseif star == "" then
            return true
        end
        at, first = start + #part, false
    end
    return true
end

-- The nodes that a routing prefix leads a key to. The first one answers.
local function nodes_for(config, prefix, key)
    local region, cluster = prefix:match("^/(.*)/(.*)/$")
    if not prefix:find("*", 1, true) then
        local entry = config.entries[config.entry_of[prefix] or config.entry_of["/" .. region .. "/fallback/"]]
        return { entry and node_for(entry, key) }
    end
    local nodes, seen = {}, {}
    for _, alias in ipairs(config.aliases) do
        local its_region, its_cluster = alias:match("^/(.*)/(.*)/$")
        local node = fits(its_region, region) and fits(its_cluster, cluster) and node_for(config.entries[config.entry_of[alias]], key)
        if node and not seen[node] then
            nodes[#nodes + 1], seen[node] = node, true
        end
    end
    return nodes
end

-- The text of a reply with the key as the client gave it, or nil if there is nothing to
-- restore. Before 1.6.40 a script cannot read a reply, so the key stays stripped.
local function with_prefix(reply, request, prefix)
    local raw = reply.raw_string and reply:ok() and not made_here[reply] and reply:raw_string()
    if not raw then
        return nil
    end
    local before = raw:match("^VALUE ") or raw:match("^ME ") or has_flag(request, "k") and raw:match("^[^\r]- k")
    return before and before .. prefix .. raw:sub(#before + 1, -3)
end

-- The routing prefix of a request and the rest of its key, if it has one.
local function split_prefix(config, request)
    if config.aliases and not has_flag(request, "b") then
        return request:key():match("^(/[^/]*/[^/]*/)(.*)$")
    end
end

-- Returns what the front has handles for. With it come the position of each top node, the
-- positions of the pools that incr can reach from it, and all of those.
local function front_targets(config, built)
    local targets, position = { mcp.internal_handler }, {}
    local pools_of, pool_position = {}, {}
    for _, node in ipairs(config.tops) do
        targets[#targets + 1] = built[node]
        position[node] = #targets
        pools_of[node] = {}
        for pool in pairs(counting_pools(config.nodes, node, {})) do
            if not pool_position[pool] then
                targets[#targets + 1] = built[pool]
                pool_position[pool] = #targets
            end
            table.insert(pools_of[node], pool_position[pool])
        end
    end
    return targets, position, pools_of, pool_position
end

-- own_reply may answer a request in place of the routes.
local function front(config, built, own_reply)
    local targets, position, pools_of, pool_positions = front_targets(config, built)
    local default = config.entries[config.default]
    local takes_steps = false
    for _, node in ipairs(config.tops) do
        takes_steps = takes_steps or stepwise[built[node]]
    end
    -- The exporter shows no counter of a script's own, but it does show this one's misses.
    local count_dropped = mcp.request("delete dropped\r\n")

    return speaking_route("front", targets, function(context, handles, say, own_cache)
        local pool_handles = {}
        for _, at in pairs(pool_positions) do
            pool_handles[#pool_handles + 1] = handles[at]
        end
        local guard = counter_guard(context, pool_handles)

        -- Returns the reply to an incr or decr that must not be sent to those nodes, or nil.
        local function stop_count(request, nodes, prefix, key)
            local keys = {}
            for _, node in ipairs(nodes) do
                for _, at in ipairs(pools_of[node]) do
                    keys[handles[at]] = prefix and config.keeps_prefix[node] and prefix .. key or key
                end
            end
            local text = guard(request, keys)
            return text and say(text)
        end

        local function by_prefix(request, prefix, key)
            local nodes = key ~= "" and nodes_for(config, prefix, key) or {}
            if #nodes == 0 then
                return say("SERVER_ERROR no route for this routing prefix and key")
            elseif key == "noreply" then
                return say("CLIENT_ERROR " .. MALFORMED)
            end
            local refusal = COUNTS[request:command()] and stop_count(request, nodes, prefix, key)
            if refusal then
                return refusal
            end
            -- The stepwise routes first and in turn, so that none outlasts the answer.
            for _, waits in ipairs({ true, false }) do
                for i = 2, #nodes do
                    if (stepwise[built[nodes[i]]] or false) == waits then
                        local words = words_of(request)
                        words[key_position(request)] = config.keeps_prefix[nodes[i]] and prefix .. key or key
                        local send = waits and context.enqueue_and_wait or context.enqueue
                        send(context, reworded(request, words), handles[position[nodes[i]]])
                    end
                end
            end
            if config.keeps_prefix[nodes[1]] then
                return context:enqueue_and_wait(request, handles[position[nodes[1]]])
            end
            request:token(key_position(request), key)
            local reply = context:enqueue_and_wait(request, handles[position[nodes[1]]])
            local restored = with_prefix(reply, request, prefix)
            return restored and say(restored) or reply
        end

        local function dispatch(request)
            local prefix, rest = split_prefix(config, request)
            if prefix then
                return by_prefix(request, prefix, rest)
            end
            local key = request:key()
            local node = node_for(default, key)
            if not node then
                return say("SERVER_ERROR no route for this key")
            end
            local refusal = COUNTS[request:command()] and stop_count(request, { node }, nil, key)
            return refusal or context:enqueue_and_wait(request, handles[position[node]])
        end

        -- Returns what pcall does.
        local function dispatch_in_order(request, command)
            local steps = takes_steps or COUNTS[command]
            if steps or queue_count > 0 then
                local _, rest = split_prefix(config, request)
                local key = rest or stored_key(request)
                if steps or has_queue(context, key) then
                    return in_turn(context, key, dispatch, request)
                end
            end
            return pcall(dispatch, request)
        end

        local function drop()
            context:enqueue_and_wait(count_dropped, handles[1])
            return ""
        end

        -- Routes see neither noreply nor q. The proxy blanks those in a request that it
        -- has sent, which leaves words that it cannot read again.
        return bounded(context, config, function(request)
            local command, began = request:command(), large_replies
            local own = command == mcp.CMD_ME and own_reply(request)
            if own then
                return own
            end
            local fault, silent = admit(request, command)
            if fault then
                return silent and drop() or "CLIENT_ERROR " .. fault .. "\r\n"
            end
            local quiet = META[command] and request:flag_del("q")

            local served, reply = dispatch_in_order(request, command)
            if silent then
                return served and reply:ok() and "" or drop()
            elseif not served then
                mcp.log(tostring(reply))
                return "SERVER_ERROR lua failure\r\n"
            end

            if quiet then
                local dull = command == mcp.CMD_MG and mcp.MCMC_CODE_END or not request:has_flag("v") and mcp.MCMC_CODE_OK
                if reply:ok() and reply:code() == dull then
                    return ""
                end
            elseif not META[command] and made_here[reply] and reply:code() == mcp.MCMC_CODE_END then
                -- Only the proxy knows whether this key is one of several, whose miss is no
                -- line at all. Its own cache is always empty.
                return context:enqueue_and_wait(request, own_cache)
            end
            return within_share(context, reply, began, config.memory)
        end)
    end)
end

-- A get from a route that is one pool needs little of the above, and is what has to be fast.
local function plain_reads(config, pool)
    return route("pool", { pool }, function(context, handles)
        local handle, memory = handles[1], config.memory
        local function send(request)
            return context:enqueue_and_wait(request, handle)
        end
        return bounded(context, config, function(request)
            local key, began = request:key(), large_replies
            if is_bad_key(key, true) then
                return "CLIENT_ERROR " .. MALFORMED .. "\r\n"
            elseif has_queue(context, key) then
                local _, reply = assert(in_turn(context, key, send, request))
                return within_share(context, reply, began, memory)
            end
            return within_share(context, context:enqueue_and_wait(request, handle), began, memory)
        end)
    end)
end
