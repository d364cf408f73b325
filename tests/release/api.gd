extends RefCounted
## Describes the public API as facts.
##
## Each argument, enum entry and built-in type is a fact of its own, so more can be appended.

const Facts = preload("res://release/facts.gd")

const PINNED_USAGE = PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_READ_ONLY
const ENUM_HINTS = [PROPERTY_HINT_ENUM, PROPERTY_HINT_FLAGS]


## Returns the facts of every public class, of `get_stats()`, and of the built-in resources.
static func describe():
	var facts = {}
	for type in ClassDB.get_class_list():
		var is_extension = ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
		if is_extension and not type.begins_with("Quarry"):
			facts.merge(_of_class(type))
	for node in [VoxelWorld.new(), BoidFlock.new()]:
		var stats = node.get_stats()
		for key in stats:
			facts["%s.get_stats().%s" % [node.get_class(), key]] = type_string(typeof(stats[key]))
		node.free()
	facts.merge(_of_default_catalog())
	facts.merge(Facts.of_value("VoxelRecipe.create_default()", VoxelRecipe.create_default()))
	return facts


## Returns the uniforms of a shader. Godot logs an error if the shader does not compile.
static func of_shader(key, shader):
	var facts = {}
	for uniform in shader.get_shader_uniform_list():
		facts["%s uniform %s" % [key, uniform.name]] = _type_name(uniform)
	return facts


static func _of_class(type):
	var facts = {
		type + " parent": str(ClassDB.get_parent_class(type)),
		type + " can be instantiated": str(ClassDB.can_instantiate(type)),
	}
	for method in ClassDB.class_get_method_list(type, true):
		facts.merge(of_method("%s.%s()" % [type, method.name], method))
	for property in ClassDB.class_get_property_list(type, true):
		if property.type != TYPE_NIL:
			facts.merge(_of_property(type, property))
	for declared in ClassDB.class_get_signal_list(type, true):
		var arguments = ", ".join(declared.args.map(_declaration))
		facts["%s signal %s" % [type, declared.name]] = "(%s)" % arguments
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		facts[type + "." + constant] = str(ClassDB.class_get_integer_constant(type, constant))
	return facts


## Returns the facts of an entry in a method list. An appended optional argument only adds a fact.
static func of_method(key, method):
	var required_count = method.args.size() - method.default_args.size()
	var summary = "returns %s, requires %d" % [_type_name(method["return"]), required_count]
	if method.flags & METHOD_FLAG_STATIC:
		summary += ", static"
	if method.flags & METHOD_FLAG_VIRTUAL:
		# An override must take every argument, so none can be appended.
		summary += ", virtual with %d" % method.args.size()
	var facts = {key: summary}
	for index in method.args.size():
		var text = _declaration(method.args[index])
		if index >= required_count:
			text += " = " + Facts.to_text(method.default_args[index - required_count])
		facts["%s argument %d" % [key, index]] = text
	return facts


static func _of_property(type, property):
	var key = type + "." + property.name
	var usage = property.usage & PINNED_USAGE
	var facts = {key: "%s, hint %d, usage %d" % [_type_name(property), property.hint, usage]}
	if property.hint in ENUM_HINTS:
		var entries = property.hint_string.split(",")
		for index in entries.size():
			facts["%s entry %d" % [key, index]] = entries[index]
	elif property.hint_string:
		facts[key + " hint"] = property.hint_string
	if ClassDB.can_instantiate(type):
		var instance = ClassDB.instantiate(type)
		facts.merge(Facts.of_value(key + " default", instance.get(property.name)))
		if not instance is RefCounted:
			instance.free()
	return facts


## Describes each built-in type by its id and by what affects play. Its textures may be redrawn.
static func _of_default_catalog():
	var facts = {}
	var types = VoxelCatalog.create_default().types
	var fields = [
		"type_name", "kind", "transparency", "collidable", "toughness", "span", "anchored"
	]
	for index in types.size():
		var values = fields.map(func(field): return "%s=%s" % [field, types[index].get(field)])
		facts["built-in type %d" % (index + 1)] = " ".join(values)
	return facts


static func _declaration(argument):
	return "%s: %s" % [argument.name, _type_name(argument)]


static func _type_name(info):
	if info.class_name:
		return str(info.class_name)
	if info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	return type_string(info.type)
