extends RefCounted
## Multiplayer peers on loopback, over "enet" or "websocket".

const ADDRESS = "127.0.0.1"


static func free_port():
	var listener = TCPServer.new()
	listener.listen(0, ADDRESS)
	return listener.get_local_port()


static func server(transport, port):
	var peer = _new_peer(transport)
	if peer is ENetMultiplayerPeer:
		peer.set_bind_ip(ADDRESS)
		peer.create_server(port)
	else:
		peer.create_server(port, ADDRESS)
	return peer


static func client(transport, port):
	var peer = _new_peer(transport)
	if peer is ENetMultiplayerPeer:
		peer.create_client(ADDRESS, port)
	else:
		peer.create_client("ws://%s:%d" % [ADDRESS, port])
	return peer


static func _new_peer(transport):
	return ENetMultiplayerPeer.new() if transport == "enet" else WebSocketMultiplayerPeer.new()
