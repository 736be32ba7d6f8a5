-- Staying below the container's memory limit.
--
-- The proxy's own buffer_memory_limit would not do. It leaves out values that are still
-- arriving, and once one client has used it up, it drops the connections that all share.

-- A smaller reply costs less than the request that asked for it.
local LARGE_REPLY = 1024
local TOO_MUCH = "SERVER_ERROR out of memory for the replies to this connection; ask for fewer keys at once\r\n"

-- How many large replies this thread has seen, which serves as a clock.
local large_replies = 0
-- For each client, the size of the large replies to its latest requests, and when the first came.
local unsent = {}

-- Returns reply, or an error if the client has an eighth of the memory waiting for it already.
-- began is large_replies as it was when the request started. The proxy takes no more requests
-- from a client until it has sent the replies so far, so a later request starts a new count.
local function within_share(context, reply, began, memory)
    local size = reply:vlen()
    if size < LARGE_REPLY then
        return reply
    end
    large_replies = large_replies + 1
    local client = context:cfd()
    local waiting = unsent[client]
    if not waiting or began >= waiting.since then
        unsent[client] = { since = large_replies, bytes = size }
    elseif waiting.bytes + size <= memory // 8 then
        waiting.bytes = waiting.bytes + size
    else
        reply:close()
        return TOO_MUCH
    end
    return reply
end

local TOO_MANY = "SERVER_ERROR out of memory for this connection's requests; ask for fewer keys at once\r\n"
-- How many requests each client may still start once the thread is crowded.
local SPARE_REQUESTS = 100

-- The requests in flight on this thread, and how many of its spare ones each client uses.
local in_flight, spare_used = 0, {}

-- Each request in flight holds a copy of the routes. This many take 3/8 of the memory.
local function crowd_size(config)
    return config.memory * 3 // 8 // (3000 + 1000 * config.handles)
end

-- Serves a request while the thread is crowded, unless its client has too many already. The
-- proxy's own active_req_limit would refuse every client. serve must raise no error.
local function serve_in_crowd(context, serve, request)
    local client = context:cfd()
    local used = spare_used[client] or 0
    if used >= SPARE_REQUESTS then
        return TOO_MANY
    end
    spare_used[client] = used + 1
    local reply = serve(request)
    spare_used[client] = spare_used[client] - 1
    return reply
end

-- Wraps what serves requests. Only get and gets can ask for any number of keys in one line.
local function bounded(context, config, serve)
    local crowd = crowd_size(config)
    return function(request)
        if in_flight >= crowd then
            local command = request:command()
            if command == mcp.CMD_GET or command == mcp.CMD_GETS then
                return serve_in_crowd(context, serve, request)
            end
        end
        in_flight = in_flight + 1
        local reply = serve(request)
        in_flight = in_flight - 1
        return reply
    end
end

local function read_number(path, pattern)
    local file <close> = assert(io.open(path))
    return tonumber(file:read("a"):match(pattern))
end

-- Has the kernel refuse the process more than three quarters of memory. The proxy answers a
-- failed allocation with an error, where the container's limit would have it killed.
local function bound_allocations(memory)
    -- Stacks count in full, though they are hardly used.
    local stack = read_number("/proc/self/limits", "Max stack size%s+(%d+)") or 2 << 20
    local stacks = stack * (read_number("/proc/self/status", "Threads:%s*(%d+)") - 1)
    -- Under a tiny limit, the proxy still needs room to work.
    local least = (read_number("/proc/self/status", "VmData:%s*(%d+)") << 10) + (16 << 20)
    local bound = math.max(memory * 3 // 4 + stacks, least)
    assert(os.execute(("prlimit --pid $PPID --data=%d:"):format(bound)), "the image needs sh and prlimit")
end
