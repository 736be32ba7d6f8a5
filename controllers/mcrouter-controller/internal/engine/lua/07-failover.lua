-- Part 7: the routes that try one child after another.

-- Returns the kind of a failure, by the names in routes.lua. The proxy reports a timeout and a refused connection
-- alike.
local function failure_kind(reply)
    if made_up_failures[reply] then
        return made_up_failures[reply]
    end
    local raw = reply.raw_string and reply:raw_string() or ""
    if raw:find("^SERVER_ERROR") and not raw:find("^SERVER_ERROR backend failure") then
        return "remote_error"
    end
    return "unreachable"
end

-- Whether a reply sends its request on to the next child. errors, if given, has a set of kinds for some requests.
local function should_fail_over(errors, request, reply)
    if not is_failure(reply) then
        return false
    end
    if not errors then
        return true
    end

    local operation = operation_of(request)
    local kinds
    if IS_READ[operation] then
        kinds = errors.gets
    elseif IS_STORE[operation] then
        kinds = errors.updates
    elseif operation == "delete" then
        kinds = errors.deletes
    end
    return not kinds or kinds[failure_kind(reply)]
end

-- Whether a reply says that its server is down, and not just slow. As in mcrouter, leaving such a server is free.
local function is_down(node, reply)
    return failure_kind(reply) == "unreachable" and (not reply.elapsed or reply:elapsed() < node.down_microseconds)
end

-- Returns may_fail_over(reply, requests), which lets only a share of the requests so far fail over. As in mcrouter,
-- each thread counts by itself.
local function new_failover_limit(node)
    local limit = node.limit
    local tokens = limit.burst
    local counted_requests = 0

    return function(reply, requests)
        if is_down(node, reply) then
            return true
        end
        tokens = math.min(limit.burst, tokens + (requests - counted_requests) * limit.rate)
        counted_requests = requests
        if tokens < 1 then
            return false
        end
        tokens = tokens - 1
        return true
    end
end

-- Returns the positions of the children after the first, with those that have failed least in a row first.
local function by_fewest_failures(failures)
    local positions = {}
    for position = 2, #failures do
        positions[#positions + 1] = position
    end
    table.sort(positions, function(a, b)
        if failures[a] ~= failures[b] then
            return failures[a] < failures[b]
        end
        return a < b
    end)
    return positions
end

-- Tries up to node.tries children until one does not fail. Only node.least_failures counts one that is down as a try.
function ROUTES.FailoverRoute(node, children)
    local tries = math.min(node.tries or #children, #children)
    local may_fail_over = node.limit and new_failover_limit(node)
    local requests = 0
    -- How often each child has failed in a row. Only node.least_failures counts them.
    local failures = {}
    for position = 1, #children do
        failures[position] = 0
    end

    return new_route("failover", children, function(context, handles)
        return function(request)
            requests = requests + 1
            local reply = context:enqueue_and_wait(request, handles[1])
            if reply:ok() then
                return reply
            end

            local tried = 0
            for _, position in ipairs(by_fewest_failures(failures)) do
                if node.least_failures or not is_down(node, reply) then
                    tried = tried + 1
                end
                if tried == tries or not should_fail_over(node.errors, request, reply) then
                    break
                elseif may_fail_over and not may_fail_over(reply, requests) then
                    break
                end
                reply = context:enqueue_and_wait(request, handles[position])
                if node.least_failures then
                    failures[position] = is_failure(reply) and failures[position] + 1 or 0
                end
            end
            return reply
        end
    end)
end

-- A FailoverRoute over node.count of the children. Their order differs between pods, and is stable in each.
function ROUTES.LatestRoute(node, children)
    local ranked = {}
    for i, child in ipairs(children) do
        ranked[i] = { child = child, rank = pod_hash(node.salt .. "/" .. i) }
    end
    table.sort(ranked, function(a, b)
        return a.rank < b.rank
    end)

    local chosen = {}
    for i = 1, math.min(node.count, #ranked) do
        chosen[i] = ranked[i].child
    end
    return ROUTES.FailoverRoute(node, chosen)
end

-- Hashes a key to a child, and after a failure over the children that are left, up to node.count in all. mcrouter also
-- weighs the children by their load, which servers do not report in the text protocol.
function ROUTES.LoadBalancerRoute(node, children)
    local tries = math.min(node.count, #children)
    local locators = {}
    for try = 1, tries do
        locators[try] = new_locator({
            name = "Ch3",
            count = #children - try + 1,
            salt = try == 1 and node.salt or node.salt .. (tries - try + 1),
            skips_prefix = node.skips_prefix,
        })
    end

    return new_route("load-balancer", children, function(context, handles)
        return function(request)
            local untried = { table.unpack(handles) }
            local reply
            for _, locate in ipairs(locators) do
                local position = locate_request(locate, request)
                reply = context:enqueue_and_wait(request, untried[position])
                if not is_failure(reply) then
                    break
                end
                untried[position] = untried[#untried]
                untried[#untried] = nil
            end
            return reply
        end
    end)
end

-- Tries the children in order until a read or a delete finds the key. Other requests go to the first child.
-- After all have been tried it returns the last reply, or with node.best the least severe one.
function ROUTES.MissFailoverRoute(node, children)
    return new_route("miss-failover", children, function(context, handles)
        return function(request)
            local operation = operation_of(request)
            local result = context:enqueue_and_wait(request, handles[1])
            if not IS_READ[operation] and operation ~= "delete" then
                return result
            end

            for i = 2, #handles do
                if is_success(result) then
                    break
                end
                local reply = context:enqueue_and_wait(request, handles[i])
                if not node.best or severity(reply) <= severity(result) then
                    result = reply
                end
            end
            return result
        end
    end)
end
