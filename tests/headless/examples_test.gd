extends "res://manual_case.gd"
## Tests that every code example in the manual is run by some test.


func test_each_is_run_by_a_test():
	var calls = RegEx.create_from_string(r'(?m)^[^#\n]*\bexample\(\s*"([^"]+)",\s*"([^"]+)"')
	var suites = _files("tests/headless", "_test.gd") + _files("tests/windowed", "_test.gd")
	var claims = calls.search_all("".join(suites.map(page)))
	var pages = ["README.md"] + _files("docs", ".md") + _files("docs/classes", ".md")
	expect(pages.size() > 10, pages)
	for file in pages:
		var ours = claims.filter(func(claim): return claim.get_string(1) == file)
		for block in blocks(file).filter(_is_example):
			var is_run = ours.any(func(claim): return claim.get_string(2) in block.code)
			expect(is_run, "no test runs this, from %s:\n%s" % [file, block.code])


func _files(folder, ending):
	var names = Array(DirAccess.get_files_at(checkout(folder)))
	return names.filter(func(file): return file.ends_with(ending)).map(folder.path_join)


## Returns whether a block is a code example. Shell commands are not, nor is a block with no
## language unless it looks like code.
func _is_example(block):
	var code = RegEx.create_from_string(r"(?m)^\s*(func|var|extends|shader_type) ")
	return block.language not in ["sh", "text", ""] or code.search(block.code) != null
