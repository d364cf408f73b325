-- Times Luanti's `calc_lighting` on the cells that the kernel benchmark wrote.
--
-- A site is 160 cells a side, which is 2 x 2 x 2 of Luanti's map chunks at their default size.

local SIDE, MAP_CHUNK, FIRST, SPACING = 160, 80, -32, 320

core.register_node("light:rock", {})
core.register_node("light:leaves", {drawtype = "allfaces", paramtype = "light"})
core.register_node("light:torch", {
	drawtype = "plantlike", paramtype = "light", sunlight_propagates = true, light_source = 14,
})
local ids = {[0] = core.CONTENT_AIR}
for kind, name in ipairs({"light:rock", "light:leaves", "light:torch"}) do
	ids[kind] = core.get_content_id(name)
end

local file = assert(io.open(core.get_worldpath() .. "/cells", "rb"))
local cells = file:read("*a")
file:close()
local sites = #cells / SIDE ^ 3

local seconds, map_chunks = 0, 0
local counts = {sunlit = 0, shaded = 0, torchlit = 0}
local data, light = {}, {}

core.register_on_generated(function(low, high)
	local manip, first, last = core.get_mapgen_object("voxelmanip")
	local area = VoxelArea(first, last)
	local site = math.floor((low.x - FIRST) / SPACING)
	manip:get_data(data)
	for y = low.y, high.y do
		for z = low.z, high.z do
			local source = ((site * SIDE + y - FIRST) * SIDE + z - FIRST) * SIDE + 1 - FIRST - site * SPACING
			local target = area:index(low.x, y, z) - low.x
			for x = low.x, high.x do
				data[target + x] = ids[cells:byte(source + x)]
			end
		end
	end
	manip:set_data(data)

	local start = core.get_us_time()
	manip:calc_lighting()
	seconds = seconds + (core.get_us_time() - start) / 1e6
	map_chunks = map_chunks + 1

	manip:get_light_data(light)
	for index in area:iterp(low, high) do
		local day, night = light[index] % 16, math.floor(light[index] / 16)
		local kind = night > 0 and "torchlit" or day == 15 and "sunlit" or day > 0 and "shaded"
		if kind then
			counts[kind] = counts[kind] + 1
		end
	end
	manip:write_to_map(false)
end)

local function finish()
	assert(map_chunks == 8 * sites, "some map chunks were not generated")
	-- A run in which no light arrives is several times as fast.
	for kind, count in pairs(counts) do
		assert(count > 10000, "hardly any cell is " .. kind)
	end
	local usec = seconds * 1e6 / (map_chunks * (MAP_CHUNK / 32) ^ 3)
	local report = {usec = usec, version = core.get_version().string, cells = counts}
	assert(core.safe_file_write(core.get_worldpath() .. "/report.json", core.write_json(report)))
	core.request_shutdown()
end

-- Generates the upper half of each site before its lower half, so that sunlight comes down from it.
local function generate(half)
	if half == 2 * sites then
		return finish()
	end
	local low = vector.new(FIRST + math.floor(half / 2) * SPACING, FIRST + (1 - half % 2) * MAP_CHUNK, FIRST)
	core.emerge_area(low, low:offset(SIDE - 1, MAP_CHUNK - 1, SIDE - 1), function(_, _, remaining)
		if remaining == 0 then
			core.after(0, generate, half + 1)
		end
	end)
end

core.after(0, generate, 0)
