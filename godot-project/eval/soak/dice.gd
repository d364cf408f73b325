extends RandomNumberGenerator
## Random choices. `pick_random`, `shuffle` and a `randi` with no `self` would ignore this seed.


func chance(share: float) -> bool:
	return self.randf() < share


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


## Each part is within this of zero.
func vector(reach: float) -> Vector3:
	return (Vector3(self.randf(), self.randf(), self.randf()) * 2.0 - Vector3.ONE) * reach


## Each part is from zero to less than that of a size.
func cell(size: Vector3i) -> Vector3i:
	return Vector3i(self.randi() % size.x, self.randi() % size.y, self.randi() % size.z)


## A copy that is cut short, or has one bit flipped.
func damaged(bytes: PackedByteArray) -> PackedByteArray:
	var at: int = self.randi() % bytes.size()
	if chance(0.3):
		return bytes.slice(0, at)
	var copy: PackedByteArray = bytes.duplicate()
	copy[at] ^= 1 << self.randi() % 8
	return copy
