extends CanvasLayer
## The menu that creates, continues and deletes saved worlds.

## Emitted when the player enters a world. `view` is their last camera transform, or null to start
## on the surface.
signal entered(view: Variant)
## Emitted when the world behind the menu is replaced.
signal backdrop_changed

const SavedWorld = preload("res://demo/common/saved_world.gd")
const SeedText = preload("res://demo/common/seed_text.gd")
const ROW: PackedScene = preload("res://demo/common/world_row.tscn")
## The world sizes on offer, in cells along a side. 0 is an endless world, which is not baked.
const SIZES: Array[int] = [256, 512, 1024, 2048, 4096, 0]
const DEFAULT_SIZE: int = 1024

@export var world: VoxelWorld
@export var camera: Camera3D
@export var folder: String = "user://worlds"

var _current: SavedWorld
var _task: VoxelTask

## The recipe of new worlds. Continuing a saved world replaces the node's.
@onready var _recipe: VoxelRecipe = world.recipe if world.recipe else VoxelRecipe.create_default()
@onready var _rows: VBoxContainer = %Rows
@onready var _seed: LineEdit = %Seed
@onready var _size: OptionButton = %Size
@onready var _progress: ProgressBar = %Progress
@onready var _message: Label = %Message


func _ready() -> void:
	for side: int in SIZES:
		_size.add_item("%d x %d m" % [side, side] if side else "Endless")
	_size.select(SIZES.find(DEFAULT_SIZE))
	world.storage_failed.connect(func(_error: Error, message: String) -> void: open(message + "."))
	world.saving.connect(_on_saving)


func _process(_delta: float) -> void:
	if _task:
		_progress.value = _task.progress


func open(message: String = "") -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	_seed.text = str(randi() % 1_000_000)
	_show_message(message)
	_list_worlds()
	show()


func _show_message(message: String) -> void:
	_message.text = message
	_message.visible = not message.is_empty()


func _list_worlds() -> void:
	for row: Node in _rows.get_children():
		_rows.remove_child(row)
		row.queue_free()
	var worlds: Array = SavedWorld.paths_in(folder).map(SavedWorld.new)
	worlds.sort_custom(
		func(a: SavedWorld, b: SavedWorld) -> bool: return a.saved_at() > b.saved_at()
	)
	for saved: SavedWorld in worlds:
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


func _on_saving() -> void:
	if _current:
		world.set_user_data(SavedWorld.VIEW_KEY, camera.transform)


## Saves and closes the world's file, and returns whether that worked.
func _close_world() -> bool:
	world.save_path = ""
	if world.save_path.is_empty():
		_current = null
	return _current == null


func _enter(saved: SavedWorld) -> void:
	_current = saved
	hide()
	entered.emit(world.get_user_data(SavedWorld.VIEW_KEY))


func _continue(saved: SavedWorld) -> void:
	if _close_world():
		world.save_path = saved.path
		if await _wait_for(world.save(), "Opening the world") == OK:
			_enter(saved)
		elif _close_world():
			_list_worlds()


func _on_delete(saved: SavedWorld, button: Button) -> void:
	if button.text == "Delete":
		button.text = "Sure?"
	elif world.save_path != saved.path or _close_world():
		match VoxelWorld.delete_save(saved.path):
			OK:
				_show_message("")
			ERR_FILE_ALREADY_IN_USE:
				_show_message("%s is open in another game." % saved.title)
			ERR_FILE_UNRECOGNIZED:
				_show_message("%s is not a saved world, so it is left alone." % saved.title)
			var error:
				_show_message("%s cannot be deleted: %s." % [saved.title, error_string(error)])
		_list_worlds()


func _on_create() -> void:
	var typed: SeedText = SeedText.new(_seed.text)
	_show_message(typed.error)
	if typed.error or not _close_world():
		return
	var saved: SavedWorld = SavedWorld.new(SavedWorld.unused_path(folder))
	# Assigning another recipe starts a new world, so unsaved edits are not carried into the file.
	world.recipe = _recipe.duplicate()
	world.seed = typed.value
	world.world_size = Vector2i.ONE * SIZES[_size.selected]
	world.save_path = saved.path
	if (
		await _wait_for(world.bake() if world.world_size else world.save(), "Making the world")
		== OK
	):
		_enter(saved)
	elif _close_world():
		if FileAccess.file_exists(saved.path):
			VoxelWorld.delete_save(saved.path)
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
