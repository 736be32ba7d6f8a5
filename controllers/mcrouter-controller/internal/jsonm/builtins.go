package jsonm

// builtInMacros returns the macros that mcrouter has built in, by name. transform, process and foreach are not among
// them, because they can only be written as objects: see loops.go.
func builtInMacros() map[string]*macro {
	macros := map[string]*macro{}
	add := func(name string, run func(*call) (*Value, error), parameters ...parameter) {
		macros[name] = &macro{name: name, parameters: parameters, run: run}
	}
	addLazy := func(name string, run func(*call) (*Value, error), parameters ...parameter) {
		macros[name] = &macro{name: name, parameters: parameters, run: run, lazy: true}
	}

	addLazy("import", importFile, takes("path", String), mayTake("default"))
	addLazy("if", choose, takes("condition", Bool), takes("is_true"), takes("is_false"))
	addLazy("and", stopAt(false), takes("A", Bool), takes("B", Bool))
	addLazy("or", stopAt(true), takes("A", Bool), takes("B", Bool))
	add("not", negate, takes("A", Bool))
	add("equals", equals, takes("A"), takes("B"))
	add("less", less, takes("A"), takes("B"))
	add("define", identity, takes("result"))
	add("defined", isDefined, takes("name", String))
	add("fail", fail, takes("msg"))
	add("isLocalIp", isLocalIP, takes("ip", String))

	scalar := takes("value", String, Int, Double, Bool)
	add("int", toInt, scalar)
	add("double", toDouble, scalar)
	add("str", toString, scalar)
	add("bool", toBool, scalar)
	for name, kind := range kindTests {
		add(name, isOfKind(kind), takes("value"))
	}

	for name, operation := range arithmetic {
		add(name, calculate(operation), takes("A", Int), takes("B", Int))
	}
	add("bitwiseNot", invertBits, takes("A", Int))

	sequence := takes("dictionary", Object, List, String)
	add("size", size, sequence)
	add("empty", isEmpty, sequence)
	add("contains", contains, sequence, takes("key"))
	add("slice", slice, sequence, takes("from"), takes("to"))
	add("keys", keys, takes("dictionary", Object))
	add("values", values, takes("dictionary", Object))
	add("merge", merge, takes("params", List))
	add("range", numberRange, takes("from", Int), takes("to", Int))
	add("set", set, takes("dictionary", Object, List), takes("key"), takes("value"))
	add("sort", sortList, takes("dictionary", List))
	add("split", split, takes("dictionary", String), takes("delim", String))
	addLazy("select", selectItem, takes("dictionary", Object, List), takes("key"), mayTake("default"))

	add("hash", hash, takes("value", String, Int))
	add("weightedHash", weightedHash, takes("dictionary", Object), takes("key", String, Int))
	add("shuffle", shuffle, takes("dictionary", List), mayTake("seed", Int))
	return macros
}

func takes(name string, kinds ...Kind) parameter {
	return parameter{name: name, kinds: kinds}
}

func mayTake(name string, kinds ...Kind) parameter {
	return parameter{name: name, kinds: kinds, optional: true}
}
