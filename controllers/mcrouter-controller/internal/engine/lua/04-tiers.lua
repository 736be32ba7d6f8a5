-- The routes that copy an item from a warm side to a cold one.

local THIRTY_DAYS = 30 * 24 * 3600
local fetches = 0

-- Before 1.6.40 a script gets at a value only through the connection's read buffer, which
-- a later reply overwrites from its start, and which a large value never fits. So the
-- reply has to begin with its own ticket still, and the copy has to have the right length.
local function salvage(reply, ticket, store_line, measure)
    local line = store_line((reply:line() or ""):match("^O" .. ticket .. " f(%d+) t(%-?%d+)$"))
    local store = line and mcp.request(line, reply)
    return store and measure(store) == reply:vlen() and store or nil
end

-- Returns a function that reads an item, and returns the request that adds it elsewhere.
-- That is nil if the item is gone or cannot be copied.
local function copier(context, source)
    local gauge = context:response_new()
    local write = mcp.res_mutator_new({ t = "rescodeset", val = "VA" }, { t = "valcopy", idx = 1 })
    local function measure(request)
        return pcall(write, gauge, request) and gauge:vlen()
    end

    return function(request, exptime)
        fetches = fetches + 1
        local ticket = fetches
        local reply = context:enqueue_and_wait(mcp.request(meta_line("mg", request) .. " O" .. ticket .. " f t v\r\n"), source)
        if not succeeded(reply) then
            return nil
        end
        local function store_line(flags, left)
            left = tonumber(left)
            if not flags or left == 0 then
                return nil
            end
            -- memcached reads a larger number as a date.
            left = left > THIRTY_DAYS and os.time() + left or math.max(left, 0)
            return meta_line("ms", request, reply:vlen()) .. " ME F" .. flags .. " T" .. (exptime or left) .. "\r\n"
        end
        account_for(reply:vlen())
        if not reply.raw_string then
            return salvage(reply, ticket, store_line, measure)
        end
        local raw = reply:raw_string()
        local line = store_line(raw:match("^VA %d+ O%d+ f(%d+) t(%-?%d+)"))
        return line and mcp.request(line, raw:sub(-reply:vlen() - 2))
    end
end

-- Reads that miss the cold side go to the warm one. All else goes to the cold side alone.
-- With settle, reads that touch an item or take its CAS value get it from the cold side too.
local function tiers(name, node, children, settle)
    local cold, warm = children[1], children[2]
    return route(name, { cold, cold, cold, warm, warm }, function(context, handles)
        local ask_cold, fill_cold, ask_cold_again, ask_warm = handles[1], handles[2], handles[3], handles[4]
        local copy = copier(context, handles[5])
        return function(request)
            local read = operation(request)
            local reply = context:enqueue_and_wait(request, ask_cold)
            if not READS[read] or succeeded(reply) then
                return reply
            end

            if settle and read ~= "get" and read ~= "metaget" then
                local store = copy(request, node.exptime)
                if not store then
                    return reply
                end
                context:enqueue_and_wait(store, fill_cold)
                return context:enqueue_and_wait(request, ask_cold_again)
            end

            reply = context:enqueue_and_wait(request, ask_warm)
            local store = read ~= "metaget" and succeeded(reply) and copy(request, node.exptime)
            if store then
                context:enqueue(store, fill_cold)
                context:wait_cond(stepwise[cold] and 1 or 0, mcp.WAIT_ANY)
            end
            return reply
        end
    end)
end

function ROUTES.WarmUpRoute(node, children)
    return tiers("warm-up", node, children, true)
end

function ROUTES.L1L2CacheRoute(node, children)
    return tiers("l1-l2", node, children, false)
end
