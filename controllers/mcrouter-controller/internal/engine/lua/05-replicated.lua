-- A copy of every key on every member.
--
-- When a write misses a member, the router stores a mark against it on the others before
-- it answers. Every router looks for that mark before it believes a member, so none
-- serves what the write should have replaced. memcached-controller flushes a marked
-- member and then removes the marks.

-- What makes the other members agree, after one has accepted a request.
local function sequel(request, name)
    if META[request:command()] then
        return without_flags(request, name == "add" and "CM" or "CN")
    elseif name == "add" or name == "cas" then
        return reworded(request, { "set", table.unpack(words_of(request), 2, 5) })
    end
    return request
end

function ROUTES.ReplicatedRoute(node, members)
    -- For each member: two handles to it, and two to every other, to look and to mark.
    local targets, plan = {}, {}
    local function target(member)
        targets[#targets + 1] = member
        return #targets
    end
    for i, member in ipairs(members) do
        local key = node.mark .. (i - 1)
        plan[i] = {
            first = target(member), second = target(member), look = {}, mark = {},
            look_request = mcp.request("mg " .. key .. "\r\n"),
            mark_request = mcp.request("ms " .. key .. " 1\r\n", "x\r\n"),
        }
        for j, witness in ipairs(members) do
            if j ~= i then
                table.insert(plan[i].look, target(witness))
                table.insert(plan[i].mark, target(witness))
            end
        end
    end

    return speaking_route("replicated", targets, function(context, handles, say)
        local replies = collector(context, handles)
        local NO_MEMBER = "SERVER_ERROR every replica is waiting to be flushed"
        -- The members that did not answer the present write.
        local missed

        -- Whether any of the targets at those positions accepts request.
        local function any_accepts(request, positions)
            for _, position in ipairs(positions) do
                context:enqueue(request, handles[position])
            end
            context:wait_cond(#positions, mcp.WAIT_ANY)
            for _, position in ipairs(positions) do
                if succeeded(replies[handles[position]]) then
                    return true
                end
            end
            return false
        end

        local function current(member)
            return not any_accepts(member.look_request, member.look)
        end

        -- Sends a write to some members at once, and returns the best reply.
        local function spread(request, to)
            local best
            for _, member in ipairs(to) do
                context:enqueue(request, handles[member.second])
            end
            if #to > 0 then
                context:wait_cond(#to, mcp.WAIT_ANY)
            end
            for _, member in ipairs(to) do
                local reply = replies[handles[member.second]]
                missed[member] = failed(reply) or nil
                if not best or severity(reply) < severity(best) then
                    best = reply
                end
            end
            return best
        end

        local function all_but(some)
            local rest = {}
            for _, member in ipairs(plan) do
                if not some[member] and not missed[member] then
                    rest[#rest + 1] = member
                end
            end
            return rest
        end

        -- A member may lack a key that the others have, so a miss is not final.
        local function read(request)
            local best
            for _, member in ipairs(plan) do
                if current(member) then
                    local reply = context:enqueue_and_wait(request, handles[member.first])
                    if not absent(reply) and not failed(reply) then
                        return reply
                    elseif not best or absent(reply) then
                        best = reply
                    end
                end
            end
            return best
        end

        -- The members are asked in order, so that of two rivals one wins. Any can refuse.
        local function add(request)
            local best, took, has = nil, {}, {}
            for _, member in ipairs(plan) do
                if current(member) then
                    local reply = context:enqueue_and_wait(request, handles[member.first])
                    if failed(reply) then
                        missed[member], best = true, best or reply
                    elseif succeeded(reply) then
                        best, took[#took + 1], has[member] = #took > 0 and best or reply, member, true
                    else
                        spread(mcp.request(meta_line("md", request) .. "\r\n"), took)
                        return reply
                    end
                end
            end
            local rest = all_but(has)
            if #took > 0 and #rest > 0 then
                spread(sequel(request, "add"), rest)
            end
            return best
        end

        -- The first member that has the key decides, as it is the one that reads come from.
        local function update(request, name)
            local creates = has_flag(request, "N")
            local attempt = creates and without_flags(request, "N") or request
            local best, asked = nil, {}
            for _, member in ipairs(plan) do
                if current(member) then
                    local reply = context:enqueue_and_wait(attempt, handles[member.first])
                    asked[member] = true
                    if failed(reply) then
                        missed[member], best = true, best or reply
                    elseif absent(reply) then
                        best = reply
                    else
                        if succeeded(reply) then
                            spread(sequel(request, name), all_but(asked))
                        end
                        return reply
                    end
                end
            end
            if creates and best and absent(best) then
                -- A marked member may still hold the key, so its reply does not count.
                local rest = all_but(asked)
                for _, member in ipairs(plan) do
                    asked[member] = not asked[member]
                end
                best = spread(request, all_but(asked))
                spread(request, rest)
            end
            return best
        end

        return function(request)
            -- A client could otherwise have a member flushed, or a stale one believed.
            if stored_key(request):sub(1, #node.mark) == node.mark then
                return say("CLIENT_ERROR keys that start with " .. node.mark .. " are the router's own")
            end
            local name = operation(request)
            if (name == "get" or name == "gets" or name == "metaget") and not has_flag(request, "N") then
                return read(request) or say(NO_MEMBER)
            end

            missed = {}
            local reply
            if name == "set" or name == "delete" and not has_flag(request, "C") then
                reply = spread(request, plan)
            elseif name == "add" then
                reply = add(request)
            else
                reply = update(request, name)
            end
            if not reply or failed(reply) then
                return reply or say(NO_MEMBER)
            end
            for member in pairs(missed) do
                if not any_accepts(member.mark_request, member.mark) then
                    return say("SERVER_ERROR a replica missed the write, and no other could record that")
                end
            end
            return reply
        end
    end)
end
