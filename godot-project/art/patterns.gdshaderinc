// Noise and cell patterns that tile over the unit square.

// Returns four random numbers from 0 to 1 for a cell of a grid that repeats.
vec4 random(vec2 cell, vec2 period, float salt) {
	uvec2 place = uvec2(mod(cell, period) + 0.5);
	uvec4 bits = uvec4(place.x * 0x2c9277b5u + place.y * 0x5f356495u + uint(salt) * 0x6d2b79f5u);
	bits += uvec4(0x1b873593u, 0x3c6ef372u, 0x7f4a7c15u, 0x510e527fu);
	bits = (bits ^ (bits >> uvec4(15u))) * 0x2c9277b5u;
	bits = (bits ^ (bits >> uvec4(13u))) * 0x5f356495u;
	return vec4((bits ^ (bits >> uvec4(16u))) & uvec4(65535u)) / 65535.0;
}

// Returns gradient noise, from about -0.7 to 0.7.
float noise(vec2 uv, vec2 period, float salt) {
	vec2 low = floor(uv * period);
	vec2 within = uv * period - low;
	vec2 fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
	float sum = 0.0;
	for (int corner = 0; corner < 4; corner++) {
		vec2 offset = vec2(float(corner % 2), float(corner / 2));
		vec2 weight = mix(1.0 - fade, fade, offset);
		sum += weight.x * weight.y * dot(random(low + offset, period, salt).xy * 2.0 - 1.0, within - offset);
	}
	return 1.3 * sum;
}

float fractal(vec2 uv, vec2 period, int octaves, float gain, float salt) {
	float sum = 0.0;
	for (int octave = 0; octave < octaves; octave++) {
		sum += pow(gain, float(octave)) * noise(uv, period * exp2(float(octave)), salt + float(octave));
	}
	return sum;
}

struct Cell {
	// From the cell's own point, in cells.
	vec2 offset;
	// Roughly how far its border is.
	float margin;
	vec4 dice;
};

Cell voronoi(vec2 uv, vec2 period, float salt) {
	vec2 point = uv * period;
	Cell nearest = Cell(vec2(9.0), 0.0, vec4(0.0));
	float second = 9.0;
	for (int neighbor = 0; neighbor < 9; neighbor++) {
		vec2 cell = floor(point) + vec2(float(neighbor % 3 - 1), float(neighbor / 3 - 1));
		vec2 offset = point - cell - random(cell, period, salt).xy;
		second = min(second, max(length(offset), length(nearest.offset)));
		if (length(offset) < length(nearest.offset)) {
			nearest = Cell(offset, 0.0, random(cell, period, salt + 1.0));
		}
	}
	nearest.margin = second - length(nearest.offset);
	return nearest;
}

vec2 turned(vec2 point, float angle) {
	return vec2(point.x * cos(angle) + point.y * sin(angle), point.y * cos(angle) - point.x * sin(angle));
}
