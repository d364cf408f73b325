extends CanvasLayer
## Makes, continues and deletes saved worlds.

## The player is to appear in a world: where they were, or on the surface if `view` is null.
signal entered(view: Variant)
## Another landscape is behind the menu.
signal backdrop_changed

const SavedWorld = preload("res://demo/common/saved_world.gd")
const SeedText = preload("res://demo/common/seed_text.gd")
const ROW: PackedScene = preload("res://demo/common/world_row.tscn")
## Cells along a side. 0 is endless, and is not baked.
const SIZES: Array[int] = [256, 512, 1024, 2048, 4096, 0]
const USUAL_SIZE: int = 1024

@export var world: VoxelWorld
@export var camera: Camera3D

var folder: String = "user://worlds"

var _current: SavedWorld
var _task: VoxelTask

@onready var _rows: VBoxContainer = %Rows
@onready var _seed: LineEdit = %Seed
@onready var _size: OptionButton = %Size
@onready var _progress: ProgressBar = %Progress
@onready var _message: Label = %Message


func _ready() -> void:
	for side: int in SIZES:
		_size.add_item("%d x %d m" % [side, side] if side else "Endless")
	_size.select(SIZES.find(USUAL_SIZE))
	world.storage_failed.connect(func(_error: Error, message: String) -> void: open(message + "."))


func _process(_delta: float) -> void:
	if _task:
		_progress.value = _task.progress


func _exit_tree() -> void:
	_remember()


func open(message: String = "") -> void:
	_remember()
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	_seed.text = str(randi() % 1_000_000)
	_say(message)
	_list_worlds()
	show()


func _say(message: String) -> void:
	_message.text = message
	_message.visible = not message.is_empty()


func _list_worlds() -> void:
	for row: Node in _rows.get_children():
		_rows.remove_child(row)
		row.queue_free()
	for path: String in SavedWorld.list(folder):
		var saved: SavedWorld = SavedWorld.new(path)
		var row: Control = ROW.instantiate()
		var delete: Button = row.get_node("Delete")
		(row.get_node("Text/Title") as Label).text = saved.title
		(row.get_node("Text/Description") as Label).text = saved.describe()
		(row.get_node("Continue") as Button).pressed.connect(func() -> void: _continue(saved))
		delete.pressed.connect(func() -> void: _on_delete(saved, delete))
		_rows.add_child(row)
	var scroll: Control = _rows.get_parent()
	scroll.custom_minimum_size.y = minf(_rows.get_combined_minimum_size().y, 220.0)
	(%Close as Button).text = (
		"Back to %s" % _current.title if _current else "Explore without saving"
	)
	(%Saved as Control).visible = _rows.get_child_count() > 0


func _remember() -> void:
	if _current:
		_current.remember(world, camera.transform)


## Saves and closes the world's file, and returns whether that worked.
func _leave() -> bool:
	_remember()
	world.save_path = ""
	if world.save_path.is_empty():
		_current = null
	return _current == null


func _enter(saved: SavedWorld) -> void:
	_current = saved
	hide()
	entered.emit(saved.last_view())
	_remember()


func _continue(saved: SavedWorld) -> void:
	if _leave():
		world.world_size = Vector2i.ZERO
		world.save_path = saved.path
		if await _wait_for(world.save(), "Opening the world") == OK:
			_enter(saved)
		elif _leave():
			_list_worlds()


func _on_delete(saved: SavedWorld, button: Button) -> void:
	if button.text == "Delete":
		button.text = "Sure?"
	elif world.save_path != saved.path or _leave():
		if saved.is_in_use():
			_say("%s is open in another game." % saved.title)
		else:
			saved.delete()
		_list_worlds()


func _on_create() -> void:
	var typed: SeedText = SeedText.new(_seed.text)
	_say(typed.problem)
	if typed.problem or not _leave():
		return
	var saved: SavedWorld = SavedWorld.new(SavedWorld.unused_path(folder))
	saved.delete()
	# Another recipe starts a new world, so that what was dug without a file does not come along.
	world.recipe = VoxelRecipe.create_default()
	world.seed = typed.value
	world.world_size = Vector2i.ONE * SIZES[_size.selected]
	world.save_path = saved.path
	if (
		await _wait_for(world.bake() if world.world_size else world.save(), "Making the world")
		== OK
	):
		_enter(SavedWorld.new(saved.path))
	elif _leave():
		saved.delete()
		_list_worlds()


func _wait_for(task: VoxelTask, heading: String) -> Error:
	backdrop_changed.emit()
	(%Waiting/Heading as Label).text = heading
	_set_task(task)
	await task.completed
	_set_task(null)
	return task.error


func _set_task(task: VoxelTask) -> void:
	_task = task
	_progress.value = 0.0
	(%Waiting as Control).visible = task != null
	(%Choices as Control).visible = task == null


func _on_cancel() -> void:
	_task.cancel()
