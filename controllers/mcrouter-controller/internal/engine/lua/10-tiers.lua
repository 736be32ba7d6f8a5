-- Part 10: the two-level routes, which copy an item from a warm cache to a cold one.

-- memcached reads a larger expiry as a Unix time.
local MAX_RELATIVE_EXPTIME <const> = 30 * 24 * 3600

-- Each read for a copy has the next number as its opaque token.
local last_copy_id = 0

-- Returns the command line that adds a copy of an item, or nil if there is nothing to copy. flags and ttl are
-- as the warm cache gave them. An exptime, if given, replaces the time that the item has left.
local function add_command_for(request, value_size, flags, ttl, exptime)
    local seconds_left = tonumber(ttl)
    if not flags or seconds_left == 0 then
        return nil
    end

    if not exptime then
        -- A ttl of -1 means "never", which a store writes as 0.
        exptime = math.max(seconds_left, 0)
        if exptime > MAX_RELATIVE_EXPTIME then
            exptime = os.time() + exptime
        end
    end
    return meta_command_for("ms", request, value_size) .. " ME F" .. flags .. " T" .. exptime .. "\r\n"
end

-- Returns read_for_copy(request, exptime). That reads the request's item from the handle source, and returns a
-- request that adds the item elsewhere, or nil if the item is gone or cannot be copied.
local function new_copy_reader(context, source)
    -- A script cannot ask for the size of a request's value, but it can copy the value to a reply and ask that.
    local scratch_reply = context:response_new()
    local copy_value = mcp.res_mutator_new({ t = "rescodeset", val = "VA" }, { t = "valcopy", idx = 1 })
    local function has_value_size(request, size)
        return pcall(copy_value, scratch_reply, request) and scratch_reply:vlen() == size
    end

    return function(request, exptime)
        last_copy_id = last_copy_id + 1
        local copy_id = last_copy_id
        local read = mcp.request(meta_command_for("mg", request) .. " O" .. copy_id .. " f t v\r\n")
        local reply = context:enqueue_and_wait(read, source)
        if not is_success(reply) then
            return nil
        end
        local size = reply:vlen()
        collect_garbage_for(size)

        if reply.raw_string then
            local raw = reply:raw_string()
            local flags, ttl = raw:match("^VA %d+ O%d+ f(%d+) t(%-?%d+)")
            local command = add_command_for(request, size, flags, ttl, exptime)
            if not command then
                return nil
            end
            local value_and_line_end = raw:sub(-size - 2)
            return mcp.request(command, value_and_line_end)
        end

        -- Before memcached 1.6.40, a script reaches a value only through the connection's read buffer. A later
        -- reply overwrites that buffer from its start, and a large value never fits in it. So the copy is good
        -- only if the reply still starts with our opaque token, and the value has the right size.
        local line = reply:line() or ""
        local flags, ttl = line:match("^O" .. copy_id .. " f(%d+) t(%-?%d+)$")
        local command = add_command_for(request, size, flags, ttl, exptime)
        local add = command and mcp.request(command, reply)
        if add and has_value_size(add, size) then
            return add
        end
        return nil
    end
end

-- Returns a route on which a read that misses the cold cache goes to the warm one, and the item is copied.
-- All other requests go only to the cold cache.
--
-- With cas_from_cold, a read that touches the item or takes its CAS value is answered by the cold cache after
-- the copy, because that is where a later write goes.
local function new_two_level_route(name, node, children, cas_from_cold)
    local cold = children[1]
    local warm = children[2]

    return new_route(name, { cold, cold, cold, warm, warm }, function(context, handles)
        local cold_first = handles[1]
        local cold_add = handles[2]
        local cold_retry = handles[3]
        local warm_read = handles[4]
        local read_for_copy = new_copy_reader(context, handles[5])

        return function(request)
            local operation = operation_of(request)
            local cold_reply = context:enqueue_and_wait(request, cold_first)
            if not IS_READ[operation] or is_success(cold_reply) then
                return cold_reply
            end

            if cas_from_cold and operation ~= "get" and operation ~= "metaget" then
                local add = read_for_copy(request, node.exptime)
                if not add then
                    return cold_reply
                end
                context:enqueue_and_wait(add, cold_add)
                return context:enqueue_and_wait(request, cold_retry)
            end

            local warm_reply = context:enqueue_and_wait(request, warm_read)
            if operation == "metaget" or not is_success(warm_reply) then
                return warm_reply
            end
            local add = read_for_copy(request, node.exptime)
            if add then
                -- Waiting for no replies sends the copy in the background.
                local replies_to_await = is_multi_step[cold] and 1 or 0
                context:enqueue(add, cold_add)
                context:wait_cond(replies_to_await, mcp.WAIT_ANY)
            end
            return warm_reply
        end
    end)
end

function ROUTES.WarmUpRoute(node, children)
    return new_two_level_route("warm-up", node, children, true)
end

function ROUTES.L1L2CacheRoute(node, children)
    return new_two_level_route("l1-l2", node, children, false)
end
