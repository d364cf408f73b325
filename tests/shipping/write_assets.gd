extends SceneTree
## Fills the project with `.vox` files and height maps, before the editor first opens it.

const Vox = preload("vox.gd")
const MESH = '[remap]\nimporter="quarry.mesh"\n[params]\nvoxel_size=0.5\n'
const TYPED_UID = "uid://b3typedvox01"
const TYPED = '[remap]\nimporter="quarry.model"\nuid="%s"\n[params]\ntypes={1: "brick"}\n'


func _initialize():
	for number in 50:
		Vox.write(path_of(number), Vox.encode([Vox.ARMS], {1: Color8(number, 0, 0)}))
	for file in [["mesh", MESH], ["typed", TYPED % TYPED_UID]]:
		Vox.write("res://%s.vox" % file[0], Vox.encode([Vox.ARMS]))
		Vox.write("res://%s.vox.import" % file[0], file[1].to_utf8_buffer())
	write_height_map(0)
	FileAccess.open("res://heights.r16", FileAccess.WRITE).store_16(0x8000)
	quit()


static func path_of(number):
	return "res://model %d.%s" % [number, ["vox", "VOX", "Vox"][number % 3]]


## Writes a level image, which gets the default import settings.
static func write_height_map(grey):
	var image = Image.create_empty(8, 8, false, Image.FORMAT_L8)
	image.fill(Color8(grey, grey, grey))
	image.save_png("res://heights.png")
