-- Part 16: finding the top routes for a key, by its routing prefix and its key prefix.
--
-- A routing prefix such as /region/cluster/ selects one of config.entries. An entry then selects a node by the
-- start of the rest of the key, as mcrouter's PrefixSelectorRoute does.

-- Returns the id of the node that an entry has for a key, or nil. The policies are sorted longest first.
local function node_for_key(entry, key)
    for _, policy in ipairs(entry.policies) do
        if starts_with(key, policy.prefix) then
            return policy.node
        end
    end
    return entry.default
end

-- Whether text matches a pattern in which * stands for any characters.
local function matches_wildcard(text, pattern)
    local next_unmatched = 1
    local is_first_part = true
    for part, star in pattern:gmatch("([^*]*)(%*?)") do
        local is_last_part = star == ""
        local start
        if is_last_part then
            start = #text - #part + 1
        else
            start = text:find(part, next_unmatched, true)
        end

        if not start or start < next_unmatched or (is_first_part and start ~= 1) then
            return false
        end
        if is_last_part then
            return text:sub(start) == part
        end
        next_unmatched = start + #part
        is_first_part = false
    end
    return true
end

-- Lists the ids of the nodes for a routing prefix and key. Only a prefix with a wildcard can have several, and
-- the client then gets the reply of the first.
local function nodes_for_prefix(config, prefix, key)
    local region, cluster = prefix:match("^/(.*)/(.*)/$")
    if not prefix:find("*", 1, true) then
        local entry_id = config.entry_of[prefix] or config.entry_of["/" .. region .. "/fallback/"]
        if not entry_id then
            return {}
        end
        return { node_for_key(config.entries[entry_id], key) }
    end

    local node_ids = {}
    local seen = {}
    for _, alias in ipairs(config.aliases) do
        local alias_region, alias_cluster = alias:match("^/(.*)/(.*)/$")
        if matches_wildcard(alias_region, region) and matches_wildcard(alias_cluster, cluster) then
            local entry = config.entries[config.entry_of[alias]]
            local node_id = node_for_key(entry, key)
            if node_id and not seen[node_id] then
                node_ids[#node_ids + 1] = node_id
                seen[node_id] = true
            end
        end
    end
    return node_ids
end

-- Returns a request's routing prefix and the rest of its key, or nil if it has none.
local function split_routing_prefix(config, request)
    if not config.aliases or has_meta_flag(request, "b") then
        return nil
    end
    return request:key():match("^(/[^/]*/[^/]*/)(.*)$")
end

-- Returns the key under which the pools below a top node store an item. prefix may be nil.
local function key_for_node(config, node_id, prefix, key)
    if prefix and config.keeps_prefix[node_id] then
        return prefix .. key
    end
    return key
end
