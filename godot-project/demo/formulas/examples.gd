extends RefCounted
## The formula demo's worlds. Each formula's only input is `noise`, a FastNoiseLite as it comes.

const DUNES: String = """wave = x / 80 + 0.2 * sin(z / 21 + x / 50) + 3 * noise(x / 40, z / 20)
along = fposmod(wave, 1)
crest = min(smoothstep(0, 1, along / 0.8), 3.2 * (1 - along))
distance = y - crest * (20 + 24 * noise(z / 16, x / 16))
type = "sand" if distance > -6 else "sandstone"
"""

const MESAS: String = """land = noise(x / 2.5, z / 2.5)
talus = 18 * smoothstep(0, 0.3, land) + 5 * land
cliffs = 26 * smoothstep(0.27, 0.3, land) + 14 * smoothstep(0.42, 0.44, land)
distance = y - talus - cliffs
rock = "clay" if fposmod(y, 11) < 4 else "sandstone"
type = "sand" if land < 0.13 and distance > -3 else rock
"""

const CAVERNS: String = """halls = noise(x / 2, y, z / 2) + abs(y) / 80 - 0.2
pillars = noise(3 * x, y / 2, 3 * z) + abs(y) / 90 - 0.5
distance = -max(halls, pillars)
layer = fposmod(y + 9 * noise(x, z), 16)
type = "limestone" if layer < 7 else "sandstone" if layer < 12 else "stone"
"""

const ISLANDS: String = """land = noise(x / 1.5, z / 1.5) - 0.2
level = 50 + 60 * noise(z / 12, x / 12)
top = level + 22 * land
bottom = level - land * (130 + 70 * noise(6 * x, 6 * z))
distance = max(y - top, bottom - y)
type = "grass" if top - y < 1.5 else "dirt" if top - y < 5 else "stone"
"""

const ASTEROID: String = """height = length(x / 1.3, y - 30, z) - 60
bumps = 12 * noise(x, y, z)
large = length(x - 44, y - 56, z - 52) - 28
small = length(x + 18, y - 26, z - 64) - 16
distance = smooth_max(height - bumps, -min(large, small), 3)
type = "gold_ore" if height < -45 else "slate"
"""

const MOUNTAIN: String = """# The stage before this one has a height map, a splat map and erosion.
snow_line = 88 + 30 * noise(2 * x, 2 * z)
type = "snow" if y > snow_line and distance > -2 else type
"""

## Each world's formula, where its camera starts, the point that it looks at, and the hour.
const WORLDS: Dictionary[String, Array] = {
	"Dunes": [DUNES, Vector3(0, 64, 0), Vector3(-60, 30, -90), 16.5],
	"Mesas": [MESAS, Vector3(0, 84, 0), Vector3(-90, 50, -90), 15.0],
	"Caverns": [CAVERNS, Vector3(-62, 2, -34), Vector3(-30, 2, -28), 6.0],
	"Islands": [ISLANDS, Vector3(0, 76, 0), Vector3(-90, 50, -90), 15.0],
	"Asteroid": [ASTEROID, Vector3(-10, 70, 165), Vector3(0, 24, 0), 11.5],
	"Mountain": [MOUNTAIN, Vector3(-70, 84, 335), Vector3(-10, 30, 0), 11.5],
}
## The worlds that have neither bedrock nor walls at their edges.
const FLOATING: PackedStringArray = ["Islands", "Asteroid"]
## The files of the stages that come before some worlds' formulas.
const EARLIER_STAGES: Dictionary[String, Array] = {
	"Mountain": ["res://demo/formulas/mountain.tres"],
}
