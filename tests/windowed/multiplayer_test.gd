extends "res://network_case.gd"
## Tests a host who also plays.


func test_a_host_draws_its_clients_edits():
	var host = serve()
	var client = await join()
	await expect_settles(host)
	var triangles = host.get_stats().triangles
	client.carve_sphere(Vector3.ZERO, 4.0)
	await expect_agree(host, client)
	await expect_settles(host)
	expect(triangles > 0 and host.get_stats().triangles > triangles)
	expect_eq(client.get_stats().triangles, host.get_stats().triangles)
