package route

// This file reads the routes that take a pool.

// parsePoolHandleObject reads a route whose type takes a pool.
func (p *parser) parsePoolHandleObject(handle *Handle, object *node) []*Handle {
	// A route with a name and no "pool" is the pool's definition as well.
	if !object.has("name") && p.requiredField(object, "pool") == nil {
		return nil
	}
	poolNode := object.member("pool")
	if poolNode == nil {
		poolNode = object
	}
	pool := p.parsePoolReference(poolNode)

	if pool != nil && handle.Type == PoolRoute && p.parseRouteAsHash(handle, pool, object.member("hash")) {
		handle.McrouterOnly = append(handle.McrouterOnly, object.unknownFields()...)
		return p.finishHandle(handle)
	}

	if pool != nil && handle.Type == PoolRoute {
		p.parsePoolHash(handle, pool, object.member("hash"))
		handle.Shadows = p.parseShadows(handle, object)
		// Routers run without the log of failed deletes, to which these apply.
		p.optionalBool(object, "asynclog", true)
		p.optionalString(object, "asynclog_name")
		if p.optionalBool(object, "bucketize", false) {
			handle.needsMcrouter(object.member("bucketize"), "buckets")
		}
	}
	handle.McrouterOnly = append(handle.McrouterOnly, object.unknownFields()...)
	return p.finishPoolHandle(handle, pool)
}

// finishPoolHandle completes a handle whose type takes a pool. pool is nil after an error.
func (p *parser) finishPoolHandle(handle *Handle, pool *Pool) []*Handle {
	if pool == nil {
		return nil
	}
	if pool.members != nil && handle.Type != ReplicatedRoute {
		return p.finishMixedPoolHandle(handle, pool)
	}
	handle.Pool = pool

	if handle.Type == poolServers {
		if pool.Replicated {
			p.errorf(handle.node, "pool %.128q follows a Replicated cache, whose members cannot be used one by one; "+
				`use "PoolRoute|%.128[1]s"`, pool.Name)
			return nil
		}
		return p.expandToDestinations(handle)
	}

	if pool.Replicated || handle.Type == ReplicatedRoute {
		if len(handle.Shadows) > 0 {
			p.errorf(handle.node, "a Replicated cache has no positions to shadow; put this route in a ShadowRoute")
		}
		handle.Type = ReplicatedRoute
		p.config.ProxyOnly = append(p.config.ProxyOnly, featureAt(handle.node, string(ReplicatedRoute)))
	}
	return p.finishHandle(handle)
}

// expandToDestinations returns a handle for each server of the pool in a route such as "Pool|a".
func (p *parser) expandToDestinations(list *Handle) []*Handle {
	pool := list.Pool
	// Sharing saves memory, but handles that carry an unknown field belong to the place where that was written.
	canShare := len(list.McrouterOnly) == 0
	if canShare && pool.destinations != nil {
		return pool.destinations
	}

	count := len(pool.Servers)
	if len(pool.McrouterOnly) > 0 {
		// Even with no server that the parser understands, the pool has to count as used, so that the proxy refuses it.
		count = max(1, count)
	}
	if !canShare && !p.reserve(list.node, count*(referencesPerNode+len(list.McrouterOnly))) {
		return nil
	}

	handles := make([]*Handle, count)
	for position := range handles {
		handles[position] = &Handle{
			Location:     list.Location,
			Type:         Destination,
			Pool:         pool,
			Position:     position,
			McrouterOnly: list.McrouterOnly,
			depth:        1,
		}
	}
	if canShare {
		pool.destinations = handles
	}
	return handles
}

// finishMixedPoolHandle completes "Pool|a" or "PoolRoute|a" for a pool that has routes among its servers.
func (p *parser) finishMixedPoolHandle(handle *Handle, pool *Pool) []*Handle {
	if pool.expanding {
		p.errorf(handle.node, "pool %.128q has a route to itself among its servers", pool.Name)
		return nil
	}
	if pool.destinations == nil {
		pool.expanding = true
		pool.destinations = p.parseMembers(pool)
		pool.expanding = false
	}
	if handle.Type == poolServers {
		return pool.destinations
	}

	if len(handle.Shadows) > 0 {
		handle.needsMcrouter(handle.node, "shadows of a pool that has routes among its servers")
	}
	handle.Type = HashRoute
	handle.Children = pool.destinations
	handle.McrouterOnly = append(handle.McrouterOnly, pool.McrouterOnly...)
	return p.finishHandle(handle)
}

// parseMembers returns a handle for each of a pool's servers and routes. It returns an empty list after an error.
func (p *parser) parseMembers(pool *Pool) []*Handle {
	handles := []*Handle{}
	servers := 0
	for _, member := range pool.members {
		if member.kind == kindObject {
			handles = append(handles, p.parseOneHandle(member))
			continue
		}
		destination := &Handle{Location: member.location(), Type: Destination, Pool: pool, Position: servers, depth: 1}
		handles = append(handles, destination)
		servers++
	}

	if len(p.errors) > 0 {
		return []*Handle{}
	}
	return handles
}
