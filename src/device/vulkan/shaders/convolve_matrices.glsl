/* The kernel `convolve` with cooperative matrices: half floats in, float32 sums.
 *
 * It is launched as the portable form is, and its subgroups share out a column of tiles. Each takes a block of rows and
 * slabs at a time, so that what it loads serves several products. Matrices come from shared memory and go back there,
 * since that is what drivers load quickly. A block of two slabs holds all that a following 1 x 1 layer reads, so those
 * are run here too, and what lies between them never reaches memory. */
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

#include "device/vulkan/shaders/launch.glsl"

layout(local_size_x = GROUP_WIDTH * GROUP_HEIGHT) in;

/* The driver's M, N and K, each 8 or 16, and the size of its subgroups. */
layout(constant_id = 1) const u32 PIXELS = 16u;
layout(constant_id = 2) const u32 OUTPUTS = 16u;
layout(constant_id = 3) const u32 INPUTS = 16u;
layout(constant_id = 4) const u32 LANES = 32u;
const u32 BLOCK_ROWS = LANES >= 32u ? 2u : 1u, BLOCK_SLABS = FOLLOWED_SLABS, BLOCK_PIXELS = BLOCK_ROWS * TENSOR_TILE;
const u32 RUNS = BLOCK_PIXELS / PIXELS, SLAB_PARTS = SLAB_CHANNELS / OUTPUTS, PARTS = BLOCK_SLABS * SLAB_PARTS;

#define Values coopmat<float16_t, gl_ScopeSubgroup, PIXELS, INPUTS, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, INPUTS, OUTPUTS, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, PIXELS, OUTPUTS, gl_MatrixUseAccumulator>
#define Halves coopmat<float16_t, gl_ScopeSubgroup, PIXELS, OUTPUTS, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
/* Over the two uvec4s of each of so many lines. */
#define FOR_PLACES(place, lines) UNROLL for (u32 turn = 0u, place = gl_SubgroupInvocationID; turn < 2u * (lines) / LANES; turn++, place += LANES)

/* A line is 16 channels. A subgroup has one for each pixel of its block, and then the weights' rows. The third uvec4 of a
 * line keeps neighbours in different banks. */
const u32 LINE_PITCH = 3u, HALVES_PER_PLACE = 8u, WEIGHT_LINES = BLOCK_SLABS * SLAB_CHANNELS;
shared uvec4 lines[GROUP_WIDTH * GROUP_HEIGHT / LANES * (BLOCK_PIXELS + WEIGHT_LINES) * LINE_PITCH];

u32 line_at(u32 line, u32 channel) {
    return (gl_SubgroupID * (BLOCK_PIXELS + WEIGHT_LINES) + line) * LINE_PITCH + channel / HALVES_PER_PLACE;
}
u32 line_place(u32 first_line, u32 place) { return line_at(first_line + place / 2u, 0u) + place % 2u; }

/* Every subgroup of a group comes here equally often, which lavapipe needs. */
void meet_lanes() { controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease); }

u32 block_left, block_top, block_slab;
Sums sums[RUNS * PARTS];
Halves results[RUNS * PARTS];
uvec4 loaded_values[2u * BLOCK_PIXELS / LANES], loaded_weights[2u * WEIGHT_LINES / LANES];

/* Of the layer that is being summed: 0 for the first, and then its followers. A block that overhangs the layer repeats
 * its last slab. */
u32 weights_of(u32 layer, u32 slab) {
    const u32 FOLLOWER_SLAB = 2u * (1u + WEIGHT_LINES);
    if (layer == arguments.follower_count) slab = min(block_slab + slab, arguments.shape.slab_count - 1u);
    if (layer == 0u) return slab_weights(arguments, slab);
    return slab_weights(arguments, BLOCK_SLABS) + ((layer - 1u) * BLOCK_SLABS + slab) * FOLLOWER_SLAB;
}

void start_with_biases(u32 layer) {
    meet_lanes();
    if (gl_SubgroupInvocationID < 2u * BLOCK_SLABS) {
        u32 place = gl_SubgroupInvocationID;
        lines[line_place(0u, place)] = arguments.weights.at[weights_of(layer, place / 2u) + place % 2u];
    }
    meet_lanes();
    UNROLL for (u32 part = 0u; part < PARTS; part++) {
        Halves biases;
        coopMatLoad(biases, lines, line_at(part / SLAB_PARTS, part % SLAB_PARTS * OUTPUTS), 0u, BY_ROWS);
        UNROLL for (u32 run = 0u; run < RUNS; run++) sums[run * PARTS + part] = Sums(biases);
    }
}

/* For one slab of what a tap reads, whose first row of weights is at `start`. */
void load_weights(u32 layer, u32 start, u32 read) {
    FOR_PLACES(place, WEIGHT_LINES) {
        u32 slab = place / (2u * SLAB_CHANNELS), row = 2u * read * SLAB_CHANNELS + place % (2u * SLAB_CHANNELS);
        loaded_weights[turn] = arguments.weights.at[weights_of(layer, slab) + start + row];
    }
}

void load_slab(LayerTap taps[BLOCK_ROWS], u32 read) {
    FOR_PLACES(place, BLOCK_PIXELS) {
        LayerTap tap = taps[turn * LANES / 2u / TENSOR_TILE];
        u32 x = place / 2u % TENSOR_TILE;
        loaded_values[turn] = uvec4(0u);
        if (tap.slab_count != 0u)
            loaded_values[turn] = tap.values.at[tap.start + read * tap.slab_stride + 2u * (x * tap.half_steps / 2u) + place % 2u];
    }
    load_weights(0u, taps[0].weights, read);
}

void put_values() { FOR_PLACES(place, BLOCK_PIXELS) lines[line_place(0u, place)] = loaded_values[turn]; }
void put_weights() { FOR_PLACES(place, WEIGHT_LINES) lines[line_place(BLOCK_PIXELS, place)] = loaded_weights[turn]; }

void put_results(u32 slab) {
    UNROLL for (u32 i = 0u; i < RUNS * SLAB_PARTS; i++) {
        u32 run = i / SLAB_PARTS, part = i % SLAB_PARTS;
        coopMatStore(results[run * PARTS + slab * SLAB_PARTS + part], lines, line_at(run * PIXELS, part * OUTPUTS), LINE_PITCH, BY_ROWS);
    }
}

void multiply_lines() {
    UNROLL for (u32 channel = 0u; channel < SLAB_CHANNELS; channel += INPUTS) {
        Weights weights[PARTS];
        UNROLL for (u32 part = 0u; part < PARTS; part++) {
            u32 line = BLOCK_PIXELS + part / SLAB_PARTS * SLAB_CHANNELS + channel;
            coopMatLoad(weights[part], lines, line_at(line, part % SLAB_PARTS * OUTPUTS), LINE_PITCH, BY_ROWS);
        }
        UNROLL for (u32 run = 0u; run < RUNS; run++) {
            Values values;
            coopMatLoad(values, lines, line_at(run * PIXELS, channel), LINE_PITCH, BY_ROWS);
            UNROLL for (u32 part = 0u; part < PARTS; part++)
                sums[run * PARTS + part] = coopMatMulAdd(values, weights[part], sums[run * PARTS + part]);
        }
    }
}

void activate(u32 layer) {
    vec2 range = activation_range(arguments.is_last != 0u && layer == arguments.follower_count);
    UNROLL for (u32 i = 0u; i < RUNS * PARTS; i++) {
        Sums sum = sums[i];
        UNROLL for (i32 k = 0; k < sum.length(); k++) sum[k] = clamp(sum[k], range.x, range.y);
        results[i] = Halves(sum);
    }
}

void store_slab(u32 slab) {
    meet_lanes();
    put_results(slab);
    meet_lanes();
    FOR_PLACES(place, BLOCK_PIXELS) {
        u32 x = block_left + place / 2u % TENSOR_TILE, y = block_top + place / 2u / TENSOR_TILE;
        if (x >= arguments.shape.width || y >= arguments.shape.height || block_slab + slab >= arguments.shape.slab_count) continue;
        arguments.result.at[2u * tensor_index(arguments.shape, block_slab + slab, i32(x), y) + place % 2u] = lines[line_place(0u, place)];
        if (place % 2u == 0u) clear_row_ends(arguments, block_slab + slab, y, x, 1u);
    }
}

void aim_taps(out LayerTap taps[BLOCK_ROWS], u32 number) {
    UNROLL for (u32 row = 0u; row < BLOCK_ROWS; row++) taps[row] = layer_tap(arguments, number, 0u, block_left, block_top + row);
}

/* The next slab is on its way from memory while this one is multiplied. */
void sum_first_layer() {
    LayerTap taps[BLOCK_ROWS];
    aim_taps(taps, 0u);
    load_slab(taps, 0u);
    start_with_biases(0u);
    for (u32 number = 0u, read = 0u; number < tap_count(arguments);) {
        meet_lanes();
        put_values();
        put_weights();
        meet_lanes();
        if (++read == (number < arguments.size * arguments.size ? arguments.source_shape.slab_count : arguments.coarser_shape.slab_count)) {
            read = 0u;
            aim_taps(taps, ++number);
        }
        if (number < tap_count(arguments)) load_slab(taps, read);
        multiply_lines();
    }
}

void sum_follower(u32 layer) {
    start_with_biases(layer);
    UNROLL for (u32 read = 0u; read < BLOCK_SLABS; read++) {
        load_weights(layer, 2u, read);
        meet_lanes();
        put_results(read);
        put_weights();
        meet_lanes();
        multiply_lines();
    }
}

void sum_block() {
    sum_first_layer();
    activate(0u);
    for (u32 layer = 1u; layer <= arguments.follower_count; layer++) {
        sum_follower(layer);
        activate(layer);
    }
    UNROLL for (u32 slab = 0u; slab < BLOCK_SLABS; slab++) store_slab(slab);
}

void main() {
    u32 layers = (arguments.shape.slab_count + BLOCK_SLABS - 1u) / BLOCK_SLABS;
    u32 blocks = layers * ((arguments.shape.height + BLOCK_ROWS - 1u) / BLOCK_ROWS);
    block_left = gl_WorkGroupID.x * TENSOR_TILE;
    for (u32 first = gl_WorkGroupID.y * gl_NumSubgroups; first < blocks; first += gl_NumWorkGroups.y * gl_NumSubgroups) {
        u32 block = first + gl_SubgroupID;
        block_top = block / layers * BLOCK_ROWS;
        block_slab = block % layers * BLOCK_SLABS;
        sum_block();
    }
}
