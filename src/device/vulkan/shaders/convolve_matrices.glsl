/* The kernel `convolve` with cooperative matrices: half floats in, float32 sums.
 *
 * It is launched as the portable form is, and its subgroups share out a column of tiles. Each takes a block of rows and
 * slabs at a time, so that what it loads serves several products. Matrices come from shared memory and go back there,
 * since that is what drivers load quickly. */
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
const u32 BLOCK_ROWS = LANES >= 32u ? 2u : 1u, BLOCK_SLABS = 2u, BLOCK_PIXELS = BLOCK_ROWS * TENSOR_TILE;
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

/* A block that overhangs the layer repeats its last slab. */
u32 weights_of(u32 slab) { return slab_weights(arguments, min(block_slab + slab, arguments.shape.slab_count - 1u)); }

void start_with_biases() {
    meet_lanes();
    if (gl_SubgroupInvocationID < 2u * BLOCK_SLABS) {
        u32 place = gl_SubgroupInvocationID;
        lines[line_place(0u, place)] = arguments.weights.at[weights_of(place / 2u) + place % 2u];
    }
    meet_lanes();
    UNROLL for (u32 part = 0u; part < PARTS; part++) {
        Halves biases;
        coopMatLoad(biases, lines, line_at(part / SLAB_PARTS, part % SLAB_PARTS * OUTPUTS), 0u, BY_ROWS);
        UNROLL for (u32 run = 0u; run < RUNS; run++) sums[run * PARTS + part] = Sums(biases);
    }
}

/* Fills the lines with one slab of what a tap reads, and with its weights. */
void fill_lines(LayerTap taps[BLOCK_ROWS], u32 read) {
    uvec4 values[2u * BLOCK_PIXELS / LANES], weights[2u * WEIGHT_LINES / LANES];
    FOR_PLACES(place, BLOCK_PIXELS) {
        LayerTap tap = taps[turn * LANES / 2u / TENSOR_TILE];
        u32 x = place / 2u % TENSOR_TILE;
        values[turn] = tap.values.at[tap.start + read * tap.slab_stride + 2u * (x * tap.half_steps / 2u) + place % 2u];
        if (tap.slab_count == 0u) values[turn] = uvec4(0u);
    }
    FOR_PLACES(place, WEIGHT_LINES) {
        u32 slab = place / (2u * SLAB_CHANNELS), row = 2u * read * SLAB_CHANNELS + place % (2u * SLAB_CHANNELS);
        weights[turn] = arguments.weights.at[weights_of(slab) + taps[0].weights + row];
    }
    meet_lanes();
    FOR_PLACES(place, BLOCK_PIXELS) lines[line_place(0u, place)] = values[turn];
    FOR_PLACES(place, WEIGHT_LINES) lines[line_place(BLOCK_PIXELS, place)] = weights[turn];
    meet_lanes();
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

void store_slab(u32 slab) {
    vec2 range = activation_range(arguments);
    meet_lanes();
    UNROLL for (u32 i = 0u; i < RUNS * SLAB_PARTS; i++) {
        Sums sum = sums[i / SLAB_PARTS * PARTS + slab * SLAB_PARTS + i % SLAB_PARTS];
        UNROLL for (i32 k = 0; k < sum.length(); k++) sum[k] = clamp(sum[k], range.x, range.y);
        coopMatStore(Halves(sum), lines, line_at(i / SLAB_PARTS * PIXELS, i % SLAB_PARTS * OUTPUTS), LINE_PITCH, BY_ROWS);
    }
    meet_lanes();
    FOR_PLACES(place, BLOCK_PIXELS) {
        u32 x = block_left + place / 2u % TENSOR_TILE, y = block_top + place / 2u / TENSOR_TILE;
        if (x >= arguments.shape.width || y >= arguments.shape.height || block_slab + slab >= arguments.shape.slab_count) continue;
        arguments.result.at[2u * tensor_index(arguments.shape, block_slab + slab, i32(x), y) + place % 2u] = lines[line_place(0u, place)];
        if (place % 2u == 0u) clear_row_ends(arguments, block_slab + slab, y, x, 1u);
    }
}

void sum_block() {
    start_with_biases();
    for (u32 number = 0u; number < tap_count(arguments); number++) {
        LayerTap taps[BLOCK_ROWS];
        UNROLL for (u32 row = 0u; row < BLOCK_ROWS; row++) taps[row] = layer_tap(arguments, number, 0u, block_left, block_top + row);
        u32 slab_count = number < arguments.size * arguments.size ? arguments.source_shape.slab_count : arguments.coarser_shape.slab_count;
        for (u32 read = 0u; read < slab_count; read++) {
            fill_lines(taps, read);
            multiply_lines();
        }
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
