extends RandomNumberGenerator
## The soak's seeded random number generator.
##
## Use it for every random choice: `pick_random`, `shuffle` and a `randi` without `self` use the
## global generator, and would ignore the seed.


func chance(probability: float) -> bool:
	return self.randf() < probability


func pick(options: Array) -> Variant:
	return options[self.randi() % options.size()]


func shuffled(items: Array) -> Array:
	var copy: Array = items.duplicate()
	for index: int in range(copy.size() - 1, 0, -1):
		var other: int = self.randi() % (index + 1)
		var item: Variant = copy[index]
		copy[index] = copy[other]
		copy[other] = item
	return copy


## Returns a random vector with each component between `-extent` and `extent`.
func vector(extent: float) -> Vector3:
	return (Vector3(self.randf(), self.randf(), self.randf()) * 2.0 - Vector3.ONE) * extent


## Returns a random cell in the box from the origin to `size`, exclusive.
func cell(size: Vector3i) -> Vector3i:
	return Vector3i(self.randi() % size.x, self.randi() % size.y, self.randi() % size.z)


## Returns a copy of `bytes` that is truncated or has one bit flipped.
func damaged(bytes: PackedByteArray) -> PackedByteArray:
	var at: int = self.randi() % bytes.size()
	if chance(0.3):
		return bytes.slice(0, at)
	var copy: PackedByteArray = bytes.duplicate()
	copy[at] ^= 1 << self.randi() % 8
	return copy
