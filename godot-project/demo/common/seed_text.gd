extends RefCounted
## Parses a seed that a player typed: a whole number, with an optional sign and spaces.

const LARGEST: String = "9223372036854775807"
const LARGEST_NEGATIVE: String = "9223372036854775808"

var value: int = 0
## The message for invalid text, or empty if [member value] is valid.
var error: String = ""


func _init(text: String) -> void:
	# Pasted numbers often have no-break spaces, and a typographic minus.
	var compact: String = RegEx.create_from_string(r"[\s\p{Z}]").sub(text, "", true)
	var number: RegEx = RegEx.create_from_string(r"^([-+]?)0*([0-9]+)$")
	var parts: RegExMatch = number.search(compact.replace("\u2212", "-"))
	if not parts:
		error = "A seed is a whole number, such as 42 or -7."
		return
	var digits: String = parts.get_string(2)
	var limit: String = LARGEST_NEGATIVE if parts.get_string(1) == "-" else LARGEST
	if digits.length() > limit.length() or (digits.length() == limit.length() and digits > limit):
		error = "A seed is from -%s to %s." % [LARGEST_NEGATIVE, LARGEST]
		return
	value = (parts.get_string(1) + digits).to_int()
