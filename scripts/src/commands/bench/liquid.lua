-- Times Luanti's liquids on the site of the kernel benchmark: springs open over terraces, and close again.
--
-- A callback that counts changes would slow the server down. So the first run counts them, and the later
-- ones take as many server steps with no callback. The time of as many idle steps is taken off.

local SIDE, HEIGHT, RUNS = 160, 16, 3
local LOW, HIGH = vector.new(0, -1, 0), vector.new(SIDE - 1, HEIGHT + 15, SIDE - 1)

core.settings:set("liquid_update", "0.001")
core.settings:set("dedicated_server_step", "0.03")
core.register_node("liquid:stone", {})
for _, kind in ipairs({"source", "flowing"}) do
	core.register_node("liquid:" .. kind, {
		drawtype = kind == "source" and "liquid" or "flowingliquid",
		paramtype = "light",
		paramtype2 = kind == "source" and "none" or "flowingliquid",
		walkable = false,
		liquidtype = kind,
		liquid_alternative_source = "liquid:source",
		liquid_alternative_flowing = "liquid:flowing",
	})
end

local function build()
	local manip = VoxelManip(LOW, HIGH)
	local area, data = VoxelArea(manip:get_emerged_area()), manip:get_data()
	local light, stone = manip:get_light_data(), core.get_content_id("liquid:stone")
	for index in area:iterp(LOW, HIGH) do
		local cell = area:position(index)
		local is_stone = cell.y < (math.floor(cell.x / 5) + math.floor(cell.z / 7)) % 6
		data[index] = is_stone and stone or core.CONTENT_AIR
		-- Nothing overhangs, so all air is in full sun.
		light[index] = is_stone and 0 or 15
	end
	manip:set_data(data)
	manip:set_light_data(light)
	manip:write_to_map(false)
end

local function set_springs(name)
	for x = 36, 127, 9 do
		for z = 36, 127, 9 do
			core.set_node(vector.new(x, HEIGHT - 1, z), {name = name})
		end
	end
end

local function count_wet()
	return #core.find_nodes_in_area(LOW, HIGH, "liquid:flowing")
end

-- Returns the process's CPU time for some server steps.
local function time_steps(steps)
	local start = os.clock()
	for _ = 1, steps do
		coroutine.yield()
	end
	return os.clock() - start
end

local function measure()
	local PHASES = {"liquid:source", "air"}
	local cells, steps = 0, {}
	core.register_on_liquid_transformed(function(changed) cells = cells + #changed end)
	for phase, name in ipairs(PHASES) do
		set_springs(name)
		steps[phase] = 0
		repeat
			local before = cells
			time_steps(3)
			steps[phase] = steps[phase] + 3
		until cells == before
	end
	table.remove(core.registered_on_liquid_transformed)

	local times = {}
	for run = 1, RUNS do
		times[run] = 0
		for phase, name in ipairs(PHASES) do
			assert((count_wet() > 5000) == (name == "air"), "the water has not come and gone")
			set_springs(name)
			times[run] = times[run] + time_steps(steps[phase]) - time_steps(steps[phase])
		end
	end
	table.sort(times)
	local report = {usec = times[(RUNS + 1) / 2] * 1e6 / cells, cells = cells, version = core.get_version().string}
	assert(core.safe_file_write(core.get_worldpath() .. "/report.json", core.write_json(report)))
	core.request_shutdown()
end

local function start()
	build()
	assert(core.get_node_light(vector.new(80, 8, 80), 0.5) == 15, "the site has no sunlight")
	local step = coroutine.wrap(function()
		measure()
		time_steps(math.huge)
	end)
	core.register_globalstep(step)
end

core.after(0, core.emerge_area, LOW, HIGH, function(_, _, remaining)
	if remaining == 0 then
		core.after(0, start)
	end
end)
