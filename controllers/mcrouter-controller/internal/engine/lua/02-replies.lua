-- Judging replies, and making them where no server does.

-- An error that another server might not give. A malformed request is none.
local function failed(reply)
    local code = reply:code()
    return not reply:ok() and code ~= mcp.MCMC_CODE_CLIENT_ERROR and code ~= mcp.MCMC_CODE_ERROR
end

local SEVERITY = {
    [mcp.MCMC_CODE_EXISTS] = 2,
    [mcp.MCMC_CODE_END] = 3, [mcp.MCMC_CODE_NOT_FOUND] = 3, [mcp.MCMC_CODE_NOT_STORED] = 3,
}

-- mcrouter's order of replies, from 1 for success.
local function severity(reply)
    if reply:ok() then
        return SEVERITY[reply:code()] or 1
    end
    return failed(reply) and 4 or 5
end

local function succeeded(reply)
    return severity(reply) == 1
end

local function absent(reply)
    return severity(reply) == 3
end

local META_NOTHING = { [mcp.CMD_MG] = "EN", [mcp.CMD_ME] = "EN", [mcp.CMD_MS] = "NS", [mcp.CMD_MD] = "NF", [mcp.CMD_MA] = "NF" }

-- What a cache that holds and keeps nothing would answer.
local function nothing(request)
    local line = META_NOTHING[request:command()]
    if not line then
        local name = operation(request)
        return READS[name] and "END" or STORES[name] and "NOT_STORED" or "NOT_FOUND"
    end
    -- Clients that pipeline match replies by these.
    local _, opaque = request:flag_token("O")
    return line .. (opaque and " O" .. opaque or "") .. (request:has_flag("k") and " k" .. request:key() or "")
end

local made_here = setmetatable({}, { __mode = "k" })

-- Returns a function that turns text into a reply, once for each request. A plain string
-- would not do: the proxy runs no callback for one, and cuts it at 1 KiB. And 1.6.45 crashes
-- on a blank from response_new, so this writes over a reply of the proxy's own cache.
local function replier(context, own_cache)
    local write, anything = mcp.res_mutator_new({ t = "rescodecopy", idx = 1 }), mcp.request("mg _\r\n")
    return function(text)
        local reply = context:enqueue_and_wait(anything, own_cache)
        reply:close()
        write(reply, text)
        made_here[reply] = true
        return reply
    end
end

-- Returns a table that gets the reply of each handle. The proxy's own accessors
-- return nothing for an error before 1.6.39.
local function collector(context, handles)
    local replies = {}
    for _, handle in ipairs(handles) do
        context:handle_set_cb(handle, function(reply)
            replies[handle] = reply
        end)
    end
    return replies
end

-- Makes a route. The proxy calls slot once for each request that it has in flight at the
-- same time, with a handle for each target. A handle takes one request per turn. A route
-- that speaks also gets a replier, and the handle that this uses.
local function route(name, targets, slot, speaks)
    local generator, handles = mcp.funcgen_new(), {}
    -- First, or a wait for it would end at a reply that another handle got meanwhile.
    local own_cache = speaks and generator:new_handle(mcp.internal_handler)
    for i, target in ipairs(targets) do
        handles[i] = generator:new_handle(target)
    end
    generator:ready({
        n = name,
        u = 1,
        f = function(context)
            return slot(context, handles, speaks and replier(context, own_cache), own_cache)
        end,
    })
    return generator
end

local function speaking_route(name, targets, slot)
    return route(name, targets, slot, true)
end
