-- Part 19: loading and reloading.
--
-- An error in this script or in mcp_config_pools ends the process, even during a reload. So the running script
-- first loads changed files as a trial, and starts a reload only if that works.
--
-- Globals survive a reload, and locals do not. The globals young_pools, bounded_for, served_config and last_trial are
-- shared with the scripts of other releases, so their names must not change.

local function read_data()
    local file <close> = assert(io.open(mcp.start_arg))
    return file:read("a")
end

-- Returns the table in the text of routes.lua. That is run with an empty environment, so it can call nothing.
local function parse_config(data)
    local chunk = assert(load(data, "=routes", "t", {}))
    return chunk()
end

-- The files can be replaced between the trial and the reload, or after the proxy has read the script. So a reload
-- takes the data that this script was tried with. lua.go defines SCRIPT_HASH.
local function choose_data()
    local is_trial = _ENV ~= _G
    if is_trial then
        _G.last_trial = { script = SCRIPT_HASH, data = read_data() }
        return _G.last_trial.data
    end

    local trial = _G.last_trial
    _G.last_trial = nil
    if trial and trial.script == SCRIPT_HASH then
        return trial.data
    end
    return read_data()
end

-- The proxy crashes if a pool is collected before its threads have taken over the pool's connections, which
-- would happen to the pools of a trial. So young_pools holds each pool for a while, with the time at which it
-- was made. It is named through _G, because a trial has its own table of globals.
local POOL_HOLD_SECONDS <const> = 10
_G.young_pools = _G.young_pools or {}

local function release_old_pools()
    for pool, created_at in pairs(_G.young_pools) do
        if os.time() - created_at > POOL_HOLD_SECONDS then
            _G.young_pools[pool] = nil
        end
    end
end

-- The connections to a server survive a reload as long as its label and settings stay the same.
local function build_backend(server)
    return mcp.backend({
        label = server.label,
        host = server.host,
        port = server.port,
        connecttimeout = (server.connect_ms or 1000) / 1000,
        readtimeout = (server.read_ms or 1000) / 1000,
        -- With these, a replaced server is back in use within two seconds.
        retrywaittime = 1,
        failurelimit = 2,
        tcpkeepalive = true,
    })
end

-- Returns the pool for a node: only the server at node.position, or all of them with hashing Jump.
local function build_pool(servers, node)
    assert(#servers > 0, "an empty pool would crash the proxy at its first request")

    local backends = {}
    if node.position then
        backends[1] = build_backend(servers[node.position])
    else
        for i, server in ipairs(servers) do
            backends[i] = build_backend(server)
        end
    end

    -- As in mcrouter, what follows |#| in a key is stored but not hashed.
    local pool = mcp.pool(backends, { filter = "stop", filter_conf = "|#|", seed = node.salt })
    _G.young_pools[pool] = os.time()
    return pool
end

-- Runs the script on disk and its mcp_config_pools with globals of their own, and raises any error. The files
-- may be from another release, so only that script can tell whether the data beside it is good.
local function try_loading_files()
    -- The trial must not replace the running script's timer.
    local trial_mcp = setmetatable({ register_cron = function() end }, { __index = mcp })
    local trial_globals = setmetatable({ mcp = trial_mcp }, { __index = _G })

    local script_path = mcp.start_arg:gsub("[^/]*$", "proxy.lua", 1)
    local script = assert(loadfile(script_path, "t", trial_globals))
    script()

    local config_pools = assert(rawget(trial_globals, "mcp_config_pools"), "the script defines no pools")
    config_pools()
end

local function reload_if_changed(loaded_digest)
    local config = parse_config(read_data())
    if config.digest == loaded_digest then
        return
    end
    assert(type(config.digest) == "string", "the configuration has no digest")

    try_loading_files()
    mcp.schedule_config_reload()
end

-- Limits the allocations, unless bounded_for shows that this was done already for the same memory limit.
local function limit_allocations_once(memory_limit)
    if bounded_for == memory_limit then
        return
    end
    bounded_for = memory_limit

    local ok, err = pcall(limit_allocations, memory_limit)
    if not ok then
        io.stderr:write("cannot bound the router's memory: ", tostring(err), "\n")
    end
end

-- Polls the files every second. The proxy does not watch them, and nothing in the pod could send it a signal.
local function start_timer(loaded_digest, memory_limit)
    local last_error

    local function tick()
        -- The limit depends on the number of threads, which have all started by the first tick.
        limit_allocations_once(memory_limit)
        release_old_pools()

        local _, err = pcall(reload_if_changed, loaded_digest)
        if err and err ~= last_error then
            io.stderr:write("keeping the current configuration: ", tostring(err), "\n")
        end
        last_error = err
    end

    mcp.register_cron("reload", { every = 1, func = tick })
end

-- The proxy calls this once for each load, and copies the result to each worker thread.
function mcp_config_pools()
    local config = parse_config(choose_data())
    start_timer(config.digest, config.memory)

    for _, node in ipairs(config.nodes) do
        if node.type == "Pool" then
            node.pool = build_pool(config.pools[node.name], node)
        else
            assert(ROUTES[node.type], "this script has no such route")
        end
    end

    -- The workers need the built pools, but not the lists of servers.
    config.pools = nil
    return config
end

-- Notes which configuration this thread serves. Once keys move, a write that is not mirrored would leave an old copy
-- behind, so the configuration before gets a deadline. memcached-controller waits for longer before it copies.
local function replace_config(config)
    local previous = _G.served_config
    if previous and config.mirrors and not previous.mirrors then
        previous.outdated_at = os.time()
    end
    _G.served_config = config
end

-- The proxy calls this in each worker thread, with the result of mcp_config_pools.
function mcp_config_routes(config)
    -- The nodes are listed with children before their parents.
    local routes = {}
    for node_id, node in ipairs(config.nodes) do
        routes[node_id] = node.pool or build_route(node, children_of(node, routes))
    end

    local frontend = new_frontend(config, routes)
    local get_route = new_plain_get_route(config, routes) or frontend

    -- Attach last, so that the frontend never reports the digest of routes that failed to build.
    mcp.attach(mcp.CMD_ANY_STORAGE, frontend)
    mcp.attach(mcp.CMD_GET, get_route)
    mcp.attach(mcp.CMD_GETS, get_route)
    replace_config(config)
end
