-- Loading and reloading.
--
-- An error in this script or in mcp_config_pools ends the process, even on a reload. So
-- a reload starts only once the new files are known to load.

local function load_config()
    local file <close> = assert(io.open(mcp.start_arg))
    return assert(load(file:read("a"), "=routes", "t", {}))()
end

-- The proxy crashes if a pool is collected before its threads have taken up the pool's
-- connections, as that of a trial load would be. So each is held for a while, with the time
-- at which it was made. The table is in _G itself, which a trial and a reload share.
local HOLD_SECONDS = 10
_G.young_pools = _G.young_pools or {}

local function release_old_pools()
    for pool, made in pairs(_G.young_pools) do
        if os.time() - made > HOLD_SECONDS then
            _G.young_pools[pool] = nil
        end
    end
end

local function build_pool(servers, target)
    assert(#servers > 0, "an empty pool would crash the proxy at its first request")
    local backends = {}
    for position = target.position or 1, target.position or #servers do
        local server = servers[position]
        -- Connections survive a reload while label and settings stay the same.
        -- The short waits put a replaced server back to use within two seconds.
        backends[#backends + 1] = mcp.backend({
            label = server.label,
            host = server.host,
            port = server.port,
            connecttimeout = (server.connect_ms or 1000) / 1000,
            readtimeout = (server.read_ms or 1000) / 1000,
            retrywaittime = 1,
            failurelimit = 2,
            tcpkeepalive = true,
        })
    end
    -- As in mcrouter, what follows |#| in a key is stored but not hashed.
    local pool = mcp.pool(backends, { filter = "stop", filter_conf = "|#|", seed = target.salt })
    _G.young_pools[pool] = os.time()
    return pool
end

-- The new script judges the new data, which may be of another release than this one.
local function reload_if_changed(digest)
    local config = load_config()
    if config.digest == digest then
        return
    end
    assert(type(config.digest) == "string", "the configuration has no digest")
    local trial = setmetatable({ mcp = setmetatable({ register_cron = function() end }, { __index = mcp }) }, { __index = _G })
    assert(loadfile((mcp.start_arg:gsub("[^/]*$", "proxy.lua", 1)), "t", trial))()
    assert(rawget(trial, "mcp_config_pools"), "the script defines no pools")()
    mcp.schedule_config_reload()
end

-- This waits for the first tick, by when all threads have started. The global outlasts a reload.
local function bound_once(memory)
    if bounded_for == memory then
        return
    end
    bounded_for = memory
    local done, fault = pcall(bound_allocations, memory)
    if not done then
        io.stderr:write("cannot bound the router's memory: ", tostring(fault), "\n")
    end
end

function mcp_config_pools()
    local config = load_config()
    local digest, memory = config.digest, config.memory

    -- The proxy watches no files, and nothing in the pod could send it a signal.
    local last_fault
    mcp.register_cron("reload", {
        every = 1,
        func = function()
            bound_once(memory)
            release_old_pools()
            local _, fault = pcall(reload_if_changed, digest)
            if fault and fault ~= last_fault then
                io.stderr:write("keeping the current configuration: ", tostring(fault), "\n")
            end
            last_fault = fault
        end,
    })

    for _, node in ipairs(config.nodes) do
        if node.type == "Pool" then
            node.pool = build_pool(config.pools[node.name], node)
        else
            assert(ROUTES[node.type], "this script has no such route")
        end
    end
    config.pools = nil
    return config
end

function mcp_config_routes(config)
    -- Children come before their parents.
    local built = {}
    for id, node in ipairs(config.nodes) do
        local children = {}
        for i, child in ipairs(node.children or {}) do
            children[i] = built[child]
        end
        built[id] = node.pool or build_route(node, children)
    end

    -- The proof of what is loaded rides on "me", a debugging command.
    local root = front(config, built, function(request)
        return request:key() == "__flotilla__.digest" and "ME " .. config.digest .. "\r\n"
    end)
    local default, reads = config.entries[config.default], root
    if not config.aliases and #default.policies == 0 and default.default and config.nodes[default.default].pool then
        reads = plain_reads(config, built[default.default])
    end

    -- Last, so that the proof is never given for routes that failed to load.
    mcp.attach(mcp.CMD_ANY_STORAGE, root)
    mcp.attach(mcp.CMD_GET, reads)
    mcp.attach(mcp.CMD_GETS, reads)
end
