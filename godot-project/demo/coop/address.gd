extends RefCounted
## A server's address as a player types it: `host`, `host:port`, or `[::1]:port` for IPv6.

const LOOPBACK: String = "127.0.0.1"
const DEFAULT_PORT: int = 7777
const MAX_PORT: int = 65535

## A name, an IP address, or `*` to host on every interface. With none typed, it is loopback.
var host: String = LOOPBACK
var port: int = DEFAULT_PORT
## What is wrong with the text, if anything.
var error: String = ""


func _init(typed: String) -> void:
	var text: String = typed.strip_edges()
	var pattern: RegEx = RegEx.create_from_string(r"^(?|\[(.+)\]|([\w.*-]*))(?::(\d{1,5}))?$")
	var parts: RegExMatch = pattern.search(text)
	if text.is_valid_ip_address():
		host = text
	elif parts:
		host = parts.get_string(1) if parts.get_string(1) else LOOPBACK
		port = parts.get_string(2).to_int() if parts.get_string(2) else DEFAULT_PORT
	else:
		error = '"%s" is not an address, such as %s.' % [text, self]
	if port < 1 or port > MAX_PORT:
		error = "The port is %d, and must be from 1 to %d." % [port, MAX_PORT]


func _to_string() -> String:
	return ("[%s]:%d" if ":" in host else "%s:%d") % [host, port]
