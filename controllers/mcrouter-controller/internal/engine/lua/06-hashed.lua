-- Part 6: the routes that choose by key.

-- Sends each request to the child that holds its key.
function ROUTES.HashRoute(node, children)
    local locate = new_locator(node.placement)
    return new_selector_route("hash", children, function(request)
        return locate_request(locate, request)
    end)
end

-- Whether a shadow takes a request that goes to the child at a position. key is the part of the key that is hashed.
local function is_shadowed(shadow, position, key)
    local takes_key
    if shadow.keys then
        takes_key = shadow.keys[key]
    elseif position >= shadow.first_child and position <= shadow.last_child then
        local fingerprint = spooky32(key, 0)
        takes_key = fingerprint >= shadow.first_hash and fingerprint <= shadow.last_hash
    end
    return takes_key and math.random() < shadow.share
end

-- A HashRoute that also sends some requests to other routes, and ignores their replies. Those follow its own children.
function ROUTES.ShadowRoute(node, children)
    local locate = new_locator(node.placement)
    local first_shadow = node.placement.count + 1

    return new_route("shadow", children, function(context, handles)
        return function(request)
            local position = locate_request(locate, request)
            local key = hashed_part(stored_key(request), node.skips_prefix)

            -- Multi-step shadows go first, so that no other request is in flight while they are waited for.
            local in_background = {}
            for target = first_shadow, #children do
                if is_shadowed(node.shadows[target - first_shadow + 1], position, key) then
                    if is_multi_step[children[target]] then
                        context:enqueue_and_wait(request, handles[target])
                    else
                        in_background[#in_background + 1] = handles[target]
                    end
                end
            end
            context:enqueue(request, in_background)
            return context:enqueue_and_wait(request, handles[position])
        end
    end)
end

-- Moves keys from the first child to the second. For one interval after node.start, deletes go to both. During the
-- next, each key switches to the second child at a time of its own.
function ROUTES.MigrateRoute(node, children)
    return new_route("migrate", children, function(context, handles)
        local replies = collect_replies(context, handles)

        return function(request)
            local elapsed = os.time() - node.start
            if elapsed < 0 then
                return context:enqueue_and_wait(request, handles[1])
            elseif elapsed >= 2 * node.interval then
                return context:enqueue_and_wait(request, handles[2])
            elseif operation_of(request) == "delete" then
                return send_to_all(context, handles, replies, request)
            end

            local fingerprint = spooky32(hashed_part(stored_key(request), node.skips_prefix), 0)
            local has_switched = elapsed >= node.interval + fingerprint % node.interval
            return context:enqueue_and_wait(request, handles[has_switched and 2 or 1])
        end
    end)
end

-- Whether a write may have changed its item, given its reply. A server that refused it has changed nothing. A delete has
-- to reach a copy even if the owner had none.
local function may_have_changed(operation, reply)
    return operation == "delete" or is_success(reply) or is_failure(reply)
end

-- The route of a pool whose keys are moving. Its children are the pool's servers, and then those of the other layout.
--
-- A write goes to the key's server, and the key is then deleted from its server in the other layout. So a copy in the
-- other layout is never older than a write that a client has seen succeed, whichever layout each router serves.
--
-- The key is deleted there before the write too. Otherwise a write would take effect and leave an old copy if that
-- server stalled or this router died, and a client that sent noreply would not know.
function ROUTES.MirrorRoute(node, children)
    local locate_owner = new_locator(node.placement)
    local locate_other = new_locator(node.mirror)

    -- A server of the other layout is sent two requests, so it needs a second handle.
    local targets = { table.unpack(children) }
    for position = node.placement.count + 1, #children do
        targets[#targets + 1] = children[position]
    end

    return new_replying_route("mirror", targets, function(context, handles, make_reply)
        local function delete_from(request, handle)
            local delete = mcp.request(meta_command_for("md", request) .. "\r\n")
            return context:enqueue_and_wait(delete, handle):ok()
        end
        local unreachable <const> = "SERVER_ERROR the key is moving, and its other server did not answer"

        return function(request)
            local operation = operation_of(request)
            local owner = locate_request(locate_owner, request)
            local other = node.placement.count + locate_request(locate_other, request)
            if is_plain_read(request, operation) or node.addresses[other] == node.addresses[owner] then
                return context:enqueue_and_wait(request, handles[owner])
            end

            -- An add that fails, as for a lock that is held, must leave the copy alone.
            if operation ~= "add" and not delete_from(request, handles[other]) then
                -- As on a single server, a write that fails must not leave the value that it should have replaced.
                delete_from(request, handles[owner])
                return make_reply(unreachable)
            end
            local reply = context:enqueue_and_wait(request, handles[owner])
            if may_have_changed(operation, reply) and not delete_from(request, handles[other + node.mirror.count]) then
                return make_reply(unreachable)
            end
            return reply
        end
    end)
end
