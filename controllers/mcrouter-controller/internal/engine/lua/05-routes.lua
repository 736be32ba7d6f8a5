-- Part 5: mcrouter's simpler route types, and what all types share.

-- The constructor of each type. It takes the route's node from routes.lua, and its children as built routes.
local ROUTES = {}

-- The types that may send a further request after they get a reply, each with the number of children that this takes.
local CHILDREN_FOR_SEVERAL_STEPS = {
    FailoverRoute = 2,
    LatestRoute = 2,
    LoadBalancerRoute = 2,
    MissFailoverRoute = 2,
    WarmUpRoute = 2,
    L1L2CacheRoute = 2,
    ReplicatedRoute = 2,
    MirrorRoute = 2,
    BigValueRoute = 1,
    LatencyInjectionRoute = 1,
    ModifyKeyRoute = 1,
}

-- The set of built routes that have such a type, or have such a route below them. A parent must wait for a
-- multi-step route before it answers the client. The proxy finds the thread for the further request through the
-- client's connection, which may belong to another client by then, and crashes.
local is_multi_step = setmetatable({}, { __mode = "k" })

-- Returns the built routes of a node's children. routes holds the built route of each node.
local function children_of(node, routes)
    local children = {}
    for i, child_id in ipairs(node.children or {}) do
        children[i] = routes[child_id]
    end
    return children
end

local function build_route(node, children)
    local route = ROUTES[node.type](node, children)

    if #children >= (CHILDREN_FOR_SEVERAL_STEPS[node.type] or math.huge) then
        is_multi_step[route] = true
    end
    for _, child in ipairs(children) do
        if is_multi_step[child] then
            is_multi_step[route] = true
        end
    end
    return route
end

-- Answers every request with a miss.
function ROUTES.NullRoute()
    return new_replying_route("null", {}, function(_, _, make_reply)
        return function(request)
            return make_reply(miss_text(request))
        end
    end)
end

-- Answers every request with an error.
function ROUTES.ErrorRoute(node)
    return new_replying_route("error", {}, function(_, _, make_reply)
        return function()
            local reply = make_reply("SERVER_ERROR " .. node.message)
            made_up_failures[reply] = node.failure
            return reply
        end
    end)
end

-- Returns a route that sends each request to one child. select_child(request) returns that child's position.
local function new_selector_route(name, children, select_child)
    return new_route(name, children, function(context, handles)
        return function(request)
            return context:enqueue_and_wait(request, handles[select_child(request)])
        end
    end)
end

function ROUTES.RandomRoute(_, children)
    return new_selector_route("random", children, function()
        return math.random(#children)
    end)
end

-- Sends all requests of this pod to the same child.
function ROUTES.HostIdRoute(node, children)
    local position = pod_hash(node.salt) % #children + 1
    return new_selector_route("host-id", children, function()
        return position
    end)
end

function ROUTES.OperationSelectorRoute(node, children)
    return new_selector_route("operation", children, function(request)
        return node.policies[operation_of(request)] or node.default
    end)
end

-- Sends a request to all handles, waits for all, and returns the worst reply. replies is from collect_replies.
local function send_to_all(context, handles, replies, request)
    context:enqueue(request, handles)
    context:wait_cond(#handles, mcp.WAIT_ANY)

    local worst = replies[handles[1]]
    for i = 2, #handles do
        local reply = replies[handles[i]]
        if severity(reply) > severity(worst) then
            worst = reply
        end
    end
    return worst
end

function ROUTES.AllSyncRoute(_, children)
    return new_route("all-sync", children, function(context, handles)
        local replies = collect_replies(context, handles)
        return function(request)
            return send_to_all(context, handles, replies, request)
        end
    end)
end

-- Returns fan_out(request, pick_reply), and whether any child is multi-step.
--
-- fan_out sends the request to all children. It calls pick_reply(reply, position) as the replies arrive, which
-- returns the best reply so far and whether that is final. fan_out returns the best reply once all children
-- have replied, or earlier if it is final and no multi-step child is still running.
local function new_fan_out(context, handles, children)
    local multi_step_children = 0

    -- The state of the current request.
    local current_picker
    local best_reply
    local is_final
    local multi_step_running
    local has_resumed

    for position, handle in ipairs(handles) do
        local child_is_multi_step = is_multi_step[children[position]]
        if child_is_multi_step then
            multi_step_children = multi_step_children + 1
        end

        context:handle_set_cb(handle, function(reply)
            if not current_picker or has_resumed then
                return
            end
            if not is_final then
                best_reply, is_final = current_picker(reply, position)
            end
            if child_is_multi_step then
                multi_step_running = multi_step_running - 1
            end
            -- A second result of true ends the wait in fan_out.
            has_resumed = is_final and multi_step_running == 0
            return mcp.WAIT_ANY, has_resumed
        end)
    end

    local function fan_out(request, pick_reply)
        current_picker = pick_reply
        is_final = false
        multi_step_running = multi_step_children
        has_resumed = false

        context:enqueue(request, handles)
        context:wait_cond(#handles, mcp.WAIT_ANY)
        return best_reply
    end

    return fan_out, multi_step_children > 0
end

-- Returns a route that sends each request to all children. new_picker returns the pick_reply for one request.
local function new_fan_out_route(name, children, new_picker)
    return new_route(name, children, function(context, handles)
        local fan_out = new_fan_out(context, handles, children)
        return function(request)
            return fan_out(request, new_picker())
        end
    end)
end

-- Returns the first reply that is not a failure.
function ROUTES.AllFastestRoute(_, children)
    local function pick_reply(reply)
        return reply, not is_failure(reply)
    end

    return new_fan_out_route("all-fastest", children, function()
        return pick_reply
    end)
end

-- Returns the reply that most children give, or the worse one in a tie.
function ROUTES.AllMajorityRoute(_, children)
    return new_fan_out_route("all-majority", children, function()
        local votes_by_code = {}
        local most_votes = 0
        local winner

        return function(reply)
            local code = reply:code()
            local votes = (votes_by_code[code] or 0) + 1
            votes_by_code[code] = votes
            if votes > most_votes or (votes == most_votes and severity(reply) > severity(winner)) then
                most_votes = votes
                winner = reply
            end
            return winner, most_votes > #children // 2
        end
    end)
end

-- Returns the reply of the first child in the list.
function ROUTES.AllInitialRoute(_, children)
    local function pick_reply(reply, position)
        return reply, position == 1
    end

    return new_fan_out_route("all-initial", children, function()
        return pick_reply
    end)
end

-- Sends a request to all children, and answers with a miss. It waits only for multi-step children.
function ROUTES.AllAsyncRoute(_, children)
    local function pick_any(reply)
        return reply, true
    end

    return new_replying_route("all-async", children, function(context, handles, make_reply)
        local fan_out, has_multi_step_child = new_fan_out(context, handles, children)

        return function(request)
            if has_multi_step_child then
                fan_out(request, pick_any)
            else
                context:enqueue(request, handles)
            end
            return make_reply(miss_text(request))
        end
    end)
end

-- Delays a request and its reply, for testing.
function ROUTES.LatencyInjectionRoute(node, children)
    return new_route("latency", children, function(context, handles)
        local function pause(milliseconds)
            if milliseconds > 0 then
                context:sleep(milliseconds / 1000)
            end
        end

        return function(request)
            pause(node.before_ms)
            local reply = context:enqueue_and_wait(request, handles[1])
            pause(node.after_ms)
            return reply
        end
    end)
end

-- Replaces the expiry in tokens[position] with change(expiry), and returns whether that made a difference.
-- flag is the letter before the number, or "". position is nil for a request that has no such token.
local function change_exptime_token(tokens, position, flag, change)
    if not position then
        return false
    end
    local old = math.tointeger(tonumber(tokens[position]:sub(#flag + 1)))
    if not old then
        return false
    end
    local new = change(old)
    if new == old then
        return false
    end
    tokens[position] = flag .. new
    return true
end

-- Returns the position of the expiry among the tokens of a classic command, or nil.
local function exptime_position(request)
    local operation = operation_of(request)
    if IS_STORE[operation] then
        return 4
    elseif operation == "touch" then
        return 3
    elseif is_gat(request) then
        return 2
    end
    return nil
end

-- Returns a request's tokens with each expiry replaced by change(expiry), or nil if nothing changes.
local function tokens_with_exptime(request, change)
    local command = request:command()
    if command == mcp.CMD_GET or command == mcp.CMD_MD then
        return nil
    end

    local tokens = tokens_of(request)
    if not IS_META[command] then
        local changed = change_exptime_token(tokens, exptime_position(request), "", change)
        return changed and tokens or nil
    end

    -- An ms with no expiry means the same as T0.
    if command == mcp.CMD_MS and not find_flag(tokens, "T") then
        tokens[#tokens + 1] = "T0"
    end
    local changed_ttl = change_exptime_token(tokens, find_flag(tokens, "T"), "T", change)
    local changed_new_item_ttl = change_exptime_token(tokens, find_flag(tokens, "N"), "N", change)
    return (changed_ttl or changed_new_item_ttl) and tokens or nil
end

-- Sets every expiry to node.exptime, or with node.cap lowers it to at most that.
function ROUTES.ModifyExptimeRoute(node, children)
    local function change(exptime)
        -- An expiry of 0 means "never", so it is the largest.
        local is_within_cap = node.exptime == 0 or (exptime ~= 0 and exptime <= node.exptime)
        if node.cap and is_within_cap then
            return exptime
        end
        return node.exptime
    end

    local target = children[1]
    return new_route("modify-exptime", { target, target }, function(context, handles)
        local replies = collect_replies(context, handles)

        return function(request)
            local tokens = tokens_with_exptime(request, change)
            if not tokens then
                return context:enqueue_and_wait(request, handles[1])
            end
            if request.raw_line or not is_gat(request) then
                return context:enqueue_and_wait(copy_with_tokens(request, tokens), handles[1])
            end

            -- Before memcached 1.6.40, the reply to a copy would end a gat of several keys early. So the
            -- original request fetches the value, and a copy behind it corrects the expiry.
            context:enqueue(request, handles[1])
            context:enqueue(copy_with_tokens(request, tokens), handles[2])
            context:wait_cond(2, mcp.WAIT_ANY)
            return replies[handles[1]]
        end
    end)
end
