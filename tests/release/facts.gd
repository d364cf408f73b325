extends RefCounted
## Describes objects and cells as facts: a flat dictionary from a readable name to a string.
##
## A build is compatible with a release if it still has every fact that the release recorded.


## Returns a message for each recorded fact that is missing or different. New facts are allowed.
static func compare(recorded, current):
	var messages = []
	for key in recorded:
		if not current.has(key):
			messages.append("%s is gone; the release has: %s" % [key, recorded[key]])
		elif current[key] != recorded[key] and not _is_widened(key, recorded[key], current[key]):
			messages.append("%s is: %s; the release has: %s" % [key, current[key], recorded[key]])
	return messages


## Returns the facts of a value. Arrays, resources and nodes are described recursively.
static func of_value(key, value):
	if value is Array:
		var facts = {key: "%d items" % value.size()}
		for index in value.size():
			facts.merge(of_value("%s[%d]" % [key, index], value[index]))
		return facts
	if value is Object:
		return _of_object(key, value)
	return {key: to_text(value)}


## Returns separate hashes of the types, densities and damage in a box of a world's cells.
static func of_cells(key, world, from, size):
	var densities = PackedByteArray()
	var damage = PackedFloat64Array()
	for y in range(from.y, from.y + size.y):
		for z in range(from.z, from.z + size.z):
			for x in range(from.x, from.x + size.x):
				var cell = Vector3i(x, y, z)
				densities.append(world.get_density(cell))
				damage.append(world.get_damage(cell))
	var types = world.get_voxels(from, size)
	var solid_count = types.size() - types.count(0)
	var damaged_count = damage.size() - damage.count(0.0)
	return {
		key + " types": "%s, %d solid" % [digest(types.to_byte_array()), solid_count],
		key + " densities": digest(densities),
		key + " damage": "%s, %d damaged" % [digest(damage.to_byte_array()), damaged_count],
	}


## Returns the first 64 bits of the SHA-256 of some bytes, in hexadecimal.
static func digest(bytes):
	var context = HashingContext.new()
	context.start(HashingContext.HASH_SHA256)
	if not bytes.is_empty():
		context.update(bytes)
	return context.finish().slice(0, 8).hex_encode()


## Returns a value as one line that `str_to_var` can read.
static func to_text(value):
	return var_to_str(value).replace("\n", "")


## Returns the names of the properties that a class itself declares and shows in the Inspector.
static func exported_properties(type):
	var properties = ClassDB.class_get_property_list(type, true)
	var exported = properties.filter(func(property): return property.usage & PROPERTY_USAGE_EDITOR)
	return exported.map(func(property): return property.name)


static func _of_object(key, object):
	var type = object.get_class()
	var facts = {key: type}
	if object is Texture2D:
		facts.merge(_of_object(key + ".image", object.get_image()))
	elif object is Image:
		facts[key + " pixels"] = "%s, %s" % [object.get_size(), digest(object.get_data())]
	elif ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION:
		for property in exported_properties(type):
			var value = object.get(property)
			if value is Node:
				facts[key + "." + property] = "node " + value.name
			else:
				facts.merge(of_value(key + "." + property, value))
	if object is VoxelModel:
		facts.merge(_of_model(key, object))
	if object is Node:
		for child in object.get_children():
			facts.merge(_of_object(key + "/" + child.name, child))
	return facts


static func _of_model(key, model):
	var palette = range(1, 256).map(func(at): return [model.get_color(at), model.get_kind(at)])
	var facts = {
		key + " size": to_text(model.get_size()),
		key + " palette": digest(var_to_bytes(palette)),
		# Only the stored bytes show an entry's strength and roughness.
		key + " stored bytes": digest(model._data),
	}
	var shown_frame = model.frame
	for frame in model.frame_count:
		model.frame = frame
		var cells = Array(model.get_used_cells()).map(func(at): return [at, model.get_voxel(at)])
		cells.sort()
		facts["%s frame %d" % [key, frame]] = digest(var_to_bytes(cells))
	model.frame = shown_frame
	return facts


## Returns whether a fact is a property's range, and now takes in all that it did.
static func _is_widened(key, recorded, current):
	var old = str(recorded).split(",")
	var new = str(current).split(",")
	if (
		not key.ends_with(" hint")
		or mini(old.size(), new.size()) < 2
		or not old[0].is_valid_float()
	):
		return false
	var contains = float(new[0]) <= float(old[0]) and float(new[1]) >= float(old[1])
	return contains and new.slice(2) == old.slice(2)
