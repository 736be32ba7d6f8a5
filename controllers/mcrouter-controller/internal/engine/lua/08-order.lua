-- Keeping one client's requests for a key in order.
--
-- The proxy starts pipelined requests all at once. Where one takes several steps, a later one
-- would overtake it. So each waits for those ahead of it, unless they are of its own kind.

-- Requests of one kind take the same steps, and so end in the order in which they start.
local KIND = { get = "read", gets = "read", incr = "count", decr = "count", set = "set" }
-- The proxy gives one request no way to wake another.
local POLL_SECONDS = 0.001

-- The queues that have a request, by client and key, and how many those are.
local queues, queue_count = {}, 0

local function queue_name(context, key)
    return context:cfd() .. " " .. key
end

local function has_queue(context, key)
    return queue_count > 0 and queues[queue_name(context, key)] ~= nil
end

-- Calls serve when it is the request's turn, and returns what pcall does.
local function in_turn(context, key, serve, request)
    local name = queue_name(context, key)
    local queue = queues[name]
    if not queue then
        queue = { joined = 0, started = 0, finished = 0, barrier = 0 }
        queues[name] = queue
        queue_count = queue_count + 1
    end
    local kind = not has_flag(request, "N") and KIND[operation(request)]
    if not kind or kind ~= queue.kind then
        queue.barrier = queue.joined
    end
    queue.kind = kind
    queue.joined = queue.joined + 1

    local place, barrier = queue.joined, queue.barrier
    while queue.finished < barrier or queue.started < place - 1 do
        context:sleep(POLL_SECONDS)
    end
    queue.started = place
    local served, reply = pcall(serve, request)

    queue.finished = queue.finished + 1
    if queue.finished == queue.joined then
        queues[name] = nil
        queue_count = queue_count - 1
    end
    return served, reply
end
