-- Part 14: keeping one client's requests for a key in order.
--
-- The proxy starts pipelined requests all at once, so a later request could overtake one that takes several
-- steps. Such requests join a queue for their client and key, and wait for the requests ahead of them.

-- Requests of the same class take the same steps, and so finish in the order in which they start. They do not
-- have to wait for each other to finish.
local ORDER_CLASSES = { get = "read", gets = "read", incr = "arithmetic", decr = "arithmetic", set = "set" }

-- A waiting request polls, because the proxy gives one request no way to wake another.
local QUEUE_POLL_SECONDS <const> = 0.001

-- The queues that are not empty, by name. A queue is a set of counters:
--
--   joined, started, finished  how many of its requests have got that far
--   last_class                 the class of the request that joined last
--   must_finish                how many requests have to finish before that one can start
local queues = {}
local queue_count = 0

local function queue_name(context, key)
    return context:cfd() .. " " .. key
end

local function has_queue(context, key)
    return queue_count > 0 and queues[queue_name(context, key)] ~= nil
end

-- For each client, how many reads of each key are running outside a queue. Counting them is much cheaper than a queue,
-- and lets a later write wait for them all the same.
local unqueued_reads = {}

-- Counts a read, and returns the table to give to end_unqueued_read.
local function begin_unqueued_read(context, key)
    local client = context:cfd()
    local reads = unqueued_reads[client]
    if not reads then
        reads = {}
        unqueued_reads[client] = reads
    end
    reads[key] = (reads[key] or 0) + 1
    return reads
end

local function end_unqueued_read(reads, key)
    local count = reads[key]
    reads[key] = count > 1 and count - 1 or nil
end

-- Calls serve(request) when it is the request's turn, and returns the results of pcall.
local function serve_in_order(context, key, serve, request)
    local name = queue_name(context, key)
    local queue = queues[name]
    if not queue then
        queue = { joined = 0, started = 0, finished = 0, must_finish = 0 }
        queues[name] = queue
        queue_count = queue_count + 1
    end

    -- A request that may create the item (flag N) has no class, because its steps vary.
    local class = not has_meta_flag(request, "N") and ORDER_CLASSES[operation_of(request)]
    if not class or class ~= queue.last_class then
        queue.must_finish = queue.joined
    end
    queue.last_class = class
    queue.joined = queue.joined + 1

    local position = queue.joined
    local must_finish = queue.must_finish
    local reads = class ~= "read" and unqueued_reads[context:cfd()]
    while queue.finished < must_finish or queue.started < position - 1 or (reads and reads[key]) do
        context:sleep(QUEUE_POLL_SECONDS)
    end
    queue.started = position
    local ok, reply = pcall(serve, request)

    queue.finished = queue.finished + 1
    if queue.finished == queue.joined then
        queues[name] = nil
        queue_count = queue_count - 1
    end
    return ok, reply
end
