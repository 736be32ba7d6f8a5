-- mcrouter's routes. Each takes its node and its children, and returns a route.

local ROUTES = {}

-- The routes that may send a request after a reply, and those above them. None may be left
-- running once the client has its answer: the proxy would take the thread for that request
-- from the client's connection, which may be another client's by then, and crash.
local stepwise = setmetatable({}, { __mode = "k" })
local TAKES_STEPS = {
    FailoverRoute = true, LatestRoute = true, MissFailoverRoute = true,
    WarmUpRoute = true, L1L2CacheRoute = true, ReplicatedRoute = true,
}

local function build_route(node, children)
    local built = ROUTES[node.type](node, children)
    stepwise[built] = TAKES_STEPS[node.type] and #children > 1
    for _, child in ipairs(children) do
        stepwise[built] = stepwise[built] or stepwise[child]
    end
    return built
end

function ROUTES.NullRoute()
    return speaking_route("null", {}, function(_, _, say)
        return function(request)
            return say(nothing(request))
        end
    end)
end

function ROUTES.ErrorRoute(node)
    return speaking_route("error", {}, function(_, _, say)
        return function()
            return say("SERVER_ERROR " .. node.message)
        end
    end)
end

-- A route that sends each request to the one child whose position choose returns.
local function chooser(name, children, choose)
    return route(name, children, function(context, handles)
        return function(request)
            return context:enqueue_and_wait(request, handles[choose(request)])
        end
    end)
end

function ROUTES.RandomRoute(_, children)
    return chooser("random", children, function()
        return math.random(#children)
    end)
end

-- Jump hashing, as in a pool: adding a child at the end moves keys only to that child.
function ROUTES.HashRoute(node, children)
    return chooser("hash", children, function(request)
        local key = request:key()
        local state, position, jump = hash(node.salt .. key:sub(1, (key:find("|#|", 1, true) or 0) - 1)), 0, 0
        while jump < #children do
            position, state = jump, state * 2862933555777941757 + 1
            jump = math.floor((position + 1) * (2 ^ 31 / ((state >> 33) + 1)))
        end
        return position + 1
    end)
end

function ROUTES.OperationSelectorRoute(node, children)
    return chooser("operation", children, function(request)
        return node.policies[operation(request)] or node.default
    end)
end

function ROUTES.AllSyncRoute(_, children)
    return route("all-sync", children, function(context, handles)
        local replies = collector(context, handles)
        return function(request)
            context:enqueue(request, handles)
            context:wait_cond(#handles, mcp.WAIT_ANY)
            local worst = replies[handles[1]]
            for i = 2, #handles do
                if severity(replies[handles[i]]) > severity(worst) then
                    worst = replies[handles[i]]
                end
            end
            return worst
        end
    end)
end

-- Returns a function that sends a request to all children, and returns the best reply once
-- a judge is satisfied or all have replied. A judge takes each reply with its child's
-- position, and returns the best so far and whether that is final.
local function racer(context, handles, children)
    local judge, best, final, owed, resumed
    local steppers = 0
    for i, handle in ipairs(handles) do
        local steps = stepwise[children[i]] and 1 or 0
        steppers = steppers + steps
        context:handle_set_cb(handle, function(reply)
            if judge and not resumed then
                if not final then
                    best, final = judge(reply, i)
                end
                owed = owed - steps
                resumed = final and owed == 0
                return mcp.WAIT_ANY, resumed
            end
        end)
    end
    return function(request, its_judge)
        judge, final, owed, resumed = its_judge, false, steppers, false
        context:enqueue(request, handles)
        context:wait_cond(#handles, mcp.WAIT_ANY)
        return best
    end, steppers > 0
end

local function race(name, children, new_judge)
    return route(name, children, function(context, handles)
        local run = racer(context, handles, children)
        return function(request)
            return run(request, new_judge())
        end
    end)
end

function ROUTES.AllFastestRoute(_, children)
    local function judge(reply)
        return reply, not failed(reply)
    end
    return race("all-fastest", children, function()
        return judge
    end)
end

function ROUTES.AllMajorityRoute(_, children)
    return race("all-majority", children, function()
        local votes, most, best = {}, 0, nil
        return function(reply)
            local code = reply:code()
            votes[code] = (votes[code] or 0) + 1
            if votes[code] > most or votes[code] == most and severity(reply) > severity(best) then
                most, best = votes[code], reply
            end
            return best, most > #children // 2
        end
    end)
end

function ROUTES.AllInitialRoute(_, children)
    local function judge(reply, position)
        return reply, position == 1
    end
    return race("all-initial", children, function()
        return judge
    end)
end

function ROUTES.AllAsyncRoute(_, children)
    local function judge(reply)
        return reply, true
    end
    return speaking_route("all-async", children, function(context, handles, say)
        local run, must_wait = racer(context, handles, children)
        return function(request)
            if must_wait then
                run(request, judge)
            else
                context:enqueue(request, handles)
            end
            return say(nothing(request))
        end
    end)
end

function ROUTES.FailoverRoute(_, children)
    return route("failover", children, function(context, handles)
        return function(request)
            local reply
            for _, handle in ipairs(handles) do
                reply = context:enqueue_and_wait(request, handle)
                if not failed(reply) then
                    break
                end
            end
            return reply
        end
    end)
end

-- The order differs between router pods, and stays the same in each.
function ROUTES.LatestRoute(node, children)
    local ranked, order = {}, {}
    for i, child in ipairs(children) do
        ranked[i] = { child = child, rank = hash((os.getenv("HOSTNAME") or "") .. "/" .. node.salt .. "/" .. i) }
    end
    table.sort(ranked, function(a, b)
        return a.rank < b.rank
    end)
    for i = 1, math.min(node.count, #ranked) do
        order[i] = ranked[i].child
    end
    return ROUTES.FailoverRoute(node, order)
end

function ROUTES.MissFailoverRoute(node, children)
    return route("miss-failover", children, function(context, handles)
        return function(request)
            local name = operation(request)
            local best = context:enqueue_and_wait(request, handles[1])
            for i = 2, (READS[name] or name == "delete") and #handles or 1 do
                if succeeded(best) then
                    break
                end
                local reply = context:enqueue_and_wait(request, handles[i])
                if not node.best or severity(reply) <= severity(best) then
                    best = reply
                end
            end
            return best
        end
    end)
end

-- The words of a request with the expiry that change returns, or nil if none changes.
local function with_exptime(request, change)
    local command, name, words, changed = request:command(), operation(request), words_of(request), false
    local function edit(at, flag)
        local old = at and math.tointeger(tonumber(words[at]:sub(#flag + 1)))
        if old and change(old) ~= old then
            words[at], changed = flag .. change(old), true
        end
    end
    if not META[command] then
        edit(STORES[name] and 4 or name == "touch" and 3 or is_gat(request) and 2 or nil, "")
    elseif command ~= mcp.CMD_MD then
        if command == mcp.CMD_MS and not find_flag(words, "T") then
            words[#words + 1] = "T0"
        end
        edit(find_flag(words, "T"), "T")
        edit(find_flag(words, "N"), "N")
    end
    return changed and words or nil
end

function ROUTES.ModifyExptimeRoute(node, children)
    local function change(old)
        -- 0 means never.
        if node.cap and (node.exptime == 0 or old ~= 0 and old <= node.exptime) then
            return old
        end
        return node.exptime
    end
    return route("modify-exptime", { children[1], children[1] }, function(context, handles)
        local replies = collector(context, handles)
        return function(request)
            local command = request:command()
            local words = command ~= mcp.CMD_GET and with_exptime(request, change)
            if not words then
                return context:enqueue_and_wait(request, handles[1])
            elseif request.raw_line or not is_gat(request) then
                return context:enqueue_and_wait(reworded(request, words), handles[1])
            end
            -- Before 1.6.40 the reply to a copy would end a multi-key gat early. So the
            -- original fetches the value, and the copy behind it corrects the expiry.
            context:enqueue(request, handles[1])
            context:enqueue(reworded(request, words), handles[2])
            context:wait_cond(2, mcp.WAIT_ANY)
            return replies[handles[1]]
        end
    end)
end
