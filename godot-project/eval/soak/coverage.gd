extends RefCounted
## Tracks which of the addon's methods and accessors, as listed by ClassDB, the soak has called.
##
## A property is covered once it has been read and, unless it is read-only, set.

var _methods: Dictionary[String, Dictionary] = {}
var _used: Dictionary[String, bool] = {}


func _init() -> void:
	for type: String in ClassDB.get_class_list():
		var is_ours: bool = ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
		if is_ours and not type.begins_with("Quarry"):
			for method: Dictionary in ClassDB.class_get_method_list(type, true):
				if not method.name.begins_with("_"):
					_methods["%s.%s" % [type, method.name]] = method


## Returns a class's own properties, without inherited ones or inspector group headings.
static func properties_of(type: StringName) -> Array[Dictionary]:
	var is_value: Callable = func(property: Dictionary) -> bool: return property.type != TYPE_NIL
	return ClassDB.class_get_property_list(type, true).filter(is_value)


func mark(type: StringName, method: StringName) -> void:
	_used["%s.%s" % [type, method]] = true


func mark_setter(type: StringName, property: StringName) -> void:
	mark(type, ClassDB.class_get_property_setter(type, property))


func mark_getter(type: StringName, property: StringName) -> void:
	mark(type, ClassDB.class_get_property_getter(type, property))


## Returns the number of registered methods and accessors.
func count() -> int:
	return _methods.size()


func unused() -> Array:
	return _methods.keys().filter(func(method: String) -> bool: return not _used.has(method))


func returns_error(type: StringName, method: StringName) -> bool:
	return _methods["%s.%s" % [type, method]]["return"].class_name.ends_with("Error")


## Returns an argument's name, without the underscore that keeps it from being a keyword.
func argument_name(type: StringName, method: StringName, index: int) -> String:
	return _methods["%s.%s" % [type, method]].args[index].name.trim_suffix("_").trim_prefix("_")
