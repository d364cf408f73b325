extends CanvasLayer
## The flock demo's sliders, switches and stats.

const FlockScene = preload("res://demo/flock/flock.gd")
const Predator = preload("res://demo/flock/predator.gd")

## The FlockSettings properties that have a slider, each as `[title, minimum, maximum]`.
const RULES: Dictionary[StringName, Array] = {
	&"perception_radius": ["Perception", 0.5, 8.0],
	&"separation_weight": ["Separation", 0.0, 50.0],
	&"alignment_weight": ["Alignment", 0.0, 8.0],
	&"cohesion_weight": ["Cohesion", 0.0, 8.0],
	&"predator_weight": ["Fear", 0.0, 150.0],
	&"max_speed": ["Speed", 4.0, 20.0],
}
const COUNTS: Vector2 = Vector2(100, 100_000)
const STATS: String = """%d birds in %s
%.1f neighbours each
%.2f ms a step
%d fps"""

@export var scene: FlockScene
@export var flock: BoidFlock
@export var predator: Predator

## The sliders, by FlockSettings property name, plus one under `count`.
var sliders: Dictionary[StringName, HSlider] = {}

@onready var _grid: GridContainer = %Grid
@onready var _stats: Label = %Stats
## Delays applying a new count until the slider stops moving.
@onready var _debounce: Timer = $Debounce


func _ready() -> void:
	(%Language as OptionButton).add_item("Rust")
	(%Language as OptionButton).add_item("GDScript (at most %d)" % FlockScene.SCRIPT_LIMIT)
	var birds: HSlider = _add_slider(&"count", "Birds", COUNTS, 100.0, scene.count)
	birds.exp_edit = true
	birds.value_changed.connect(func(_count: float) -> void: _debounce.start())
	_debounce.timeout.connect(func() -> void: scene.set_count(int(birds.value)))
	for property: StringName in RULES:
		var title: String = RULES[property][0]
		var minimum: float = RULES[property][1]
		var maximum: float = RULES[property][2]
		var value: float = flock.settings.get(property)
		var slider: HSlider = _add_slider(property, title, Vector2(minimum, maximum), 0.1, value)
		slider.value_changed.connect(func(new: float) -> void: flock.settings.set(property, new))


func _process(_delta: float) -> void:
	var stats: Dictionary = scene.get_stats()
	var figures: Array = [
		stats.count,
		"GDScript" if scene.is_scripted else "Rust",
		stats.mean_neighbors,
		stats.step_usec / 1000.0,
		Engine.get_frames_per_second(),
	]
	_stats.text = STATS % figures


func _add_slider(
	key: StringName, title: String, limits: Vector2, step: float, value: float
) -> HSlider:
	var heading: Label = Label.new()
	var slider: HSlider = HSlider.new()
	var value_label: Label = Label.new()
	var show_value: Callable = func(new: float) -> void:
		value_label.text = ("%d" if step >= 1.0 else "%.1f") % new
	heading.text = title
	slider.max_value = limits.y
	slider.min_value = limits.x
	slider.step = step
	slider.value = value
	slider.focus_mode = Control.FOCUS_NONE
	slider.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	slider.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	slider.value_changed.connect(show_value)
	value_label.custom_minimum_size.x = 56.0
	value_label.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	show_value.call(value)
	for control: Control in [heading, slider, value_label]:
		_grid.add_child(control)
	sliders[key] = slider
	return slider


func _on_language(index: int) -> void:
	scene.set_scripted(index == 1)


func _on_predator(index: int) -> void:
	predator.mode = index as Predator.Mode
