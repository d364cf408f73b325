@tool
extends CodeEdit
## The text of a formula, in the script editor's colours, with completion of its names.

const KEYWORDS: PackedStringArray = ["if", "else", "and", "or", "not", "true", "false", "var"]
const MIN_LINES: int = 4

var _highlighter := CodeHighlighter.new()
var _functions: PackedStringArray
var _variables: PackedStringArray


func _init() -> void:
	placeholder_text = "distance = y - 8 * sin(x / 16)"
	wrap_mode = LINE_WRAPPING_BOUNDARY
	scroll_fit_content_height = true
	gutters_draw_line_numbers = true
	auto_brace_completion_enabled = true
	auto_brace_completion_highlight_matching = true
	code_completion_enabled = true
	add_comment_delimiter("#", "", true)
	syntax_highlighter = _highlighter
	_highlighter.number_color = _color("number")
	_highlighter.symbol_color = _color("symbol")
	_highlighter.function_color = _color("function")
	_highlighter.member_variable_color = _color("text")
	_highlighter.add_color_region("#", "", _color("comment"), true)
	for quote: String in ['"', "'"]:
		_highlighter.add_color_region(quote, quote, _color("string"))
	add_theme_color_override("background_color", _color("background"))


func _ready() -> void:
	add_theme_font_override("font", get_theme_font("source", "EditorFonts"))
	add_theme_font_size_override("font_size", get_theme_font_size("expression_size", "EditorFonts"))
	custom_minimum_size.y = MIN_LINES * get_line_height()


func _request_code_completion(_force: bool) -> void:
	for function: String in _functions:
		add_code_completion_option(KIND_FUNCTION, function, function + "(")
	for variable: String in _variables:
		add_code_completion_option(KIND_VARIABLE, variable, variable)
	update_code_completion_options(true)


## Sets the names to highlight and to complete.
func set_names(functions: PackedStringArray, variables: PackedStringArray) -> void:
	_functions = functions
	_variables = variables
	_highlighter.clear_keyword_colors()
	for keyword: String in KEYWORDS:
		_highlighter.add_keyword_color(keyword, _color("keyword"))
	for variable: String in variables:
		_highlighter.add_keyword_color(variable, _color("member_variable"))


## Marks the line that has a mistake, counted from 0, and no other.
func mark_line(marked: int) -> void:
	for line: int in get_line_count():
		set_line_background_color(line, _color("mark") if line == marked else Color.TRANSPARENT)


static func _color(role: String) -> Color:
	var setting: String = "text_editor/theme/highlighting/%s_color" % role
	return EditorInterface.get_editor_settings().get_setting(setting)
