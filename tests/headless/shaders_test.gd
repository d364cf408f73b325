extends "res://manual_case.gd"
## Compiles the demos' shaders, which include the addon's. An error in one is logged, and fails.


func test_each_of_the_demos_compiles():
	var paths = _shaders_in(checkout("godot-project/demo"))
	expect(not paths.is_empty())
	for file in paths:
		var shader = Shader.new()
		shader.code = FileAccess.get_file_as_string(file)
		shader.get_shader_uniform_list()


func _shaders_in(folder):
	var names = Array(DirAccess.get_files_at(folder))
	var paths = names.filter(func(it): return it.ends_with(".gdshader"))
	paths = paths.map(func(it): return folder.path_join(it))
	for child in DirAccess.get_directories_at(folder):
		paths += _shaders_in(folder.path_join(child))
	return paths
