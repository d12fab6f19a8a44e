/* The passes of the neural denoiser, which take the place of the spatial filter and of TAA. */
#include "render/realtime/frame.h"

#include "kernel/neural/blend.h"
#include "kernel/neural/filter.h"

static size_t light_bytes(const Frame *frame) { return frame->capacity * SIGNAL_COUNT * sizeof(uvec2); }

static Grid over_image(LayerImage image) { return over_pixels(image.shape.width, image.shape.height); }

void neural_create_resources(Graph *graph, Frame *frame) {
    NeuralResources *neural = &frame->resources.neural;
    const FrameData *data = &frame->job.parameters.frame;
    size_t output_pixels = (size_t)frame->output_width * frame->output_height;
    neural->features = layer_image(graph, NEURAL_FILTER_FEATURES, __builtin_align_up(data->width, NEURAL_SIZE_STEP),
                                   __builtin_align_up(data->height, NEURAL_SIZE_STEP));
    neural->guides = graph_scratch(graph, frame->capacity * GUIDE_COUNT * sizeof(uvec2));
    neural->lights = graph_scratch(graph, light_bytes(frame));
    neural->filtered = graph_history_pair(graph, "filtered light", light_bytes(frame));
    neural->memory = graph_history_pair(graph, "blend memory", output_pixels * sizeof(uvec2));
    neural->weights = network_weights(graph);
}

void neural_guide(Graph *graph, const Frame *frame, Resource accumulated) {
    const FrameResources *resources = &frame->resources;
    const NeuralResources *neural = &resources->neural;
    const FrameData *data = &frame->job.parameters.frame;
    Grid blocks = over_pixels(block_count(data->width), block_count(data->height));
    Resource sums = graph_scratch(graph, sizeof(vec4) * blocks.width * blocks.height);
    GRAPH_PASS(graph, sum_levels, blocks, .gbuffer = read_gbuffer(graph, frame, false), .signals = READ(accumulated),
               .sums = WRITE(sums));
    GRAPH_PASS(graph, guide_networks, over_image(neural->features), .gbuffer = read_gbuffer(graph, frame, false),
               .motions = READ(resources->motions), .albedos = READ(resources->albedos),
               .samples = READ(resources->signals), .signals = READ(accumulated), .history = READ(resources->history),
               .level_sums = READ(sums), .features = WRITE_TENSOR(neural->features), .guides = WRITE(neural->guides),
               .lights = WRITE(neural->lights), .has_history = frame->has_filtered);
}

Resource neural_filter(Graph *graph, const Frame *frame) {
    const NeuralResources *neural = &frame->resources.neural;
    graph_span(graph, "denoise_network");
    GRAPH_PASS(graph, recall_light, over_image(neural->features), .features = WRITE_TENSOR(neural->features),
               .guides = READ(neural->guides), .history = READ(neural->filtered.previous));
    LayerImage controls = network_run(graph, neural->weights, neural->features);
    graph_span(graph, "denoise_core");
    Resource source = graph_scratch(graph, light_bytes(frame)),
             signals = graph_scratch(graph, frame->capacity * sizeof(uvec4));
    GRAPH_PASS(graph, refresh_light, over_frame(frame), .controls = READ_TENSOR(controls),
               .guides = READ(neural->guides), .source = READ(neural->lights), .result = WRITE(source));
    for (u32 i = 0; i < NEURAL_PASSES; i++) {
        bool is_last = i == NEURAL_PASSES - 1;
        Resource result = is_last ? neural->filtered.current : graph_scratch(graph, light_bytes(frame));
        GRAPH_PASS(graph, exchange_light, over_frame(frame), .controls = READ_TENSOR(controls),
                   .guides = READ(neural->guides), .source = READ(source), .result = WRITE(result),
                   .history = READ(neural->filtered.previous), .signals = WRITE(is_last ? signals : (Resource){}),
                   .iteration = i, .noise_fall = pow(NOISE_FALL_PER_PASS, (f32)i));
        source = result;
    }
    return signals;
}

static BlendSources read_blend_sources(Graph *graph, const Frame *frame, Resource colors) {
    const FrameResources *resources = &frame->resources;
    return (BlendSources){
        .colors = READ(colors),
        .guides = READ(resources->neural.guides),
        .history = READ(resources->resolved.previous),
        .memory = READ(resources->neural.memory.previous),
        .width = frame->output_width,
        .height = frame->output_height,
    };
}

void neural_blend(Graph *graph, const Frame *frame, Resource colors) {
    const FrameResources *resources = &frame->resources;
    LayerImage features = layer_image(graph, NEURAL_BLEND_FEATURES, frame->output_width, frame->output_height);
    GRAPH_PASS(graph, describe_blend, over_image(features), .sources = read_blend_sources(graph, frame, colors),
               .features = WRITE_TENSOR(features));
    LayerImage controls = network_run(graph, resources->neural.weights, features);
    GRAPH_PASS(graph, blend_frame, over_image(features), .sources = read_blend_sources(graph, frame, colors),
               .controls = READ_TENSOR(controls), .resolved = WRITE(resources->resolved.current),
               .memory = WRITE(resources->neural.memory.current),
               .shown = display_output(graph, &frame->job, frame->output_width, frame->output_height),
               .sharpness = frame->sharpness, .least_weight = frame->is_last_blend ? frame->taa_window : 0);
}

void neural_antialias(Graph *graph, const Frame *frame) {
    Resource colors = graph_scratch(graph, frame->capacity * sizeof(uvec2));
    GRAPH_PASS(graph, remodulate_light, over_frame(frame), .remodulation = read_remodulation(graph, frame),
               .signals = READ(frame->resources.denoised), .colors = WRITE(colors));
    neural_blend(graph, frame, colors);
}

void neural_keep_inputs(Graph *graph, const Frame *frame) {
    const NeuralResources *neural = &frame->resources.neural;
    graph_access(graph, neural->features.values, ACCESS_READ);
    graph_access(graph, neural->guides, ACCESS_READ);
    graph_access(graph, neural->lights, ACCESS_READ);
}
