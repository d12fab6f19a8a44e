/* The one table of commands and options. Parsing, help, the man page, completion and docs/commands.md come from it. */
#ifndef CLI_OPTIONS_TABLE_H
#define CLI_OPTIONS_TABLE_H

/* clang-format off */

/* X(CONSTANT, name, operands, fewest, most, help) */
#define COMMANDS(X)                                                                                                    \
    X(RENDER, render, "[INPUT] -o FILE", 0, 1, "Render a picture or a sequence.")                                      \
    X(VIEW, view, "[INPUT]", 0, 1, "Open the viewer.")                                                                 \
    X(INFO, info, "[INPUT]", 0, 1, "List a scene's counts, bounds, cameras and materials, and all that was ignored.")  \
    X(EXPORT, export, "[INPUT] -o FILE", 0, 1, "Write the edited scene as .glb, or its materials as OpenPBR .mtlx.")   \
    X(COMPARE, compare, "IMAGE REFERENCE", 2, 2,                                                                       \
      "Measure FLIP, RMSE, relative MSE, PSNR, SSIM and the ratio of means.")                                          \
    X(BENCH, bench, "[INPUT] --output DIR", 0, 1, "Fly a camera path, and record times, counters and pictures.")       \
    X(ANALYZE, analyze, "DIR", 1, 1, "Judge the pictures of a benchmark run.")                                         \
    X(REPORT, report, "DIR... -o FILE", 1, 64, "Make one HTML page of benchmark runs.")                                \
    X(SERVE, serve, "[INPUT]", 0, 1, "Serve MCP with no window, on stdio or HTTP.")                                    \
    X(MERGE, merge, "PART... -o FILE", 1, 65536, "Join the parts made by render --part.")                              \
    X(DEVICES, devices, "", 0, 0, "List what can render here, and why anything else cannot.")                          \
    X(HELP, help, "[COMMAND|man|bash|markdown]", 0, 1, "Show help, or print the man page, completion or the reference.")

#define RENDERS (IN_RENDER | IN_VIEW | IN_BENCH | IN_SERVE)
#define STAGES (RENDERS | IN_INFO | IN_EXPORT)
#define SERVES (IN_VIEW | IN_SERVE)
#define REPORTS (~(IN_VIEW | IN_SERVE | IN_HELP))

/* X(member, name, KIND(...), the value's name in help, the commands that take it, help) */
#define OPTIONS(X)                                                                                                     \
    X(outputs, "output", TEXTS(), "PATH", IN_RENDER | IN_MERGE | IN_BENCH | IN_ANALYZE | IN_REPORT | IN_EXPORT,        \
      "Where to write. Pictures may be several: .exr, .pfm and .hdr are linear; .png, .jpg and .webp tone-mapped.")    \
    X(size, "size", PAIR('x', 1, 16384), "WxH", RENDERS,                                                               \
      "In pixels. Default: the project's or scene's, else 1920x1080, or 960x540 on the CPU.")                          \
    X(seed, "seed", SEED(), "N", IN_RENDER | IN_BENCH, "The same seed on the same device gives the same image.")       \
    X(threads, "threads", INTEGER(1, 1024), "N", ~(IN_DEVICES | IN_HELP), "Default: one for each processor.")          \
    X(device, "device", CHOICE(device_choices), "KIND", RENDERS,                                                       \
      "Auto takes a real GPU, else the CPU; vulkan also accepts a software driver.")                                   \
    X(tracer, "tracer", CHOICE(tracer_choices), "NAME", RENDERS, "How rays find hits: embree on the CPU, the others on Vulkan.")                      \
    X(gpu, "gpu", INTEGER(0, 1023), "INDEX", RENDERS, "Which GPU, discrete ones first. Default: the first, or a rank's own.")               \
    X(profile, "profile", CHOICE(profile_choices), "NAME", RENDERS,                                                    \
      "Default: reference_still for render; else the project's, or interactive_game.")                                 \
    X(spp, "spp", INTEGER(1, 1048576), "N", IN_RENDER | IN_BENCH,                                                      \
      "Samples a pixel in a reference still. Default: quality.referenceSpp, or 64 on the CPU. With bench, each "       \
      "capture becomes such a still.")                                                                                 \
    X(time, "time", NUMBER(0.001, 1e9), "SECONDS", IN_RENDER, "Stop a reference still after this long.")               \
    X(noise, "noise", NUMBER(1e-6, 1), "ERROR", IN_RENDER,                                                             \
      "Stop a reference still at this relative error, such as 0.02.")                                                  \
    X(uniform, "uniform", FLAG(), "", IN_RENDER, "With --time or --noise, give noisy pixels no more samples than others.") \
    X(frames, "frames", INTEGER(1, 1000000), "N", IN_RENDER | IN_BENCH,                                                \
      "Interactive frames to run for each picture (default 64), or to measure (default 300).")                         \
    X(bounces, "bounces", INTEGER(1, 65535), "N", RENDERS, "Most scattering events on a path; 1 is direct light.")     \
    X(mode, "mode", CHOICE(mode_choices), "NAME", RENDERS, "How interactive frames estimate light.")                   \
    X(denoiser, "denoiser", CHOICE(denoiser_choices), "NAME", RENDERS,                                                 \
      "oidn makes the picture a still; the others are interactive. dlss_rr is neural, upscaling.")                                                   \
    X(view, "view", CHOICE(debug_view_choices), "NAME|ID", RENDERS,                                                    \
      "A debug view. A linear file holds its raw values.")                                                             \
    X(raw, "raw", FLAG(), "", IN_RENDER | IN_BENCH,                                                                    \
      "In an interactive profile: one sample a pixel, with no denoiser, TAA, accumulation or clamp.")                  \
    X(camera, "camera", TEXT(), "NAME|INDEX", RENDERS,                                                                 \
      "Default: the project's camera, else the scene's first, else one that frames the scene.")                        \
    X(eye, "eye", POINT(), "X,Y,Z", RENDERS, "Where the camera is. Space is left-handed, with +Y up.")                 \
    X(target, "target", POINT(), "X,Y,Z", RENDERS, "What it looks at. Default with --eye: the scene's centre.")        \
    X(fov, "fov", NUMBER(0.01, 179), "DEGREES", RENDERS, "The vertical field of view.")                                \
    X(environment, "environment", TEXT(), "FILE|R,G,B", RENDERS,                                                       \
      "An HDRI or a uniform colour, in place of the default sun and sky.")                                             \
    X(adds, "add", TEXTS(), "FILE", STAGES, "A further model, at its real size. May repeat.")                          \
    X(studio, "studio", CHOICE(studio_choices), "NAME", RENDERS,                                                       \
      "Lights, ground, background and camera. Default: product for a model with no light or viewpoint, else none.")    \
    X(ground, "ground", CHOICE(ground_choices), "MODE", RENDERS, "A ground at the scene's lowest point.")              \
    X(background, "background", TEXT(), "environment|R,G,B|FILE", RENDERS,                                             \
      "What the camera sees where it meets nothing. The light does not change.")                                       \
    X(startup_config, "startup-config", TEXT(), "FILE", RENDERS,                                                       \
      "A startup.json, which names the input and the environment where the command line does not.")                    \
    X(sets, "set", TEXTS(), "KEY=VALUE", RENDERS, "Any setting, by its path: view.exposure=1.5. May repeat.")          \
    X(working_space, "working-space", CHOICE(working_space_choices), "SPACE", RENDERS,                                 \
      "The primaries that light is traced in, and that .exr and .hdr files have.")                                     \
    X(ocio, "ocio", TEXT(), "CONFIG", RENDERS,                                                                         \
      "An OpenColorIO configuration, whose view is then shown: a file, or ocio://default. Default: $OCIO.")            \
    X(display, "display", TEXT(), "NAME", RENDERS, "One of its displays.")                                             \
    X(view_transform, "view-transform", TEXT(), "NAME", RENDERS, "One of that display's views.")                       \
    X(look, "look", TEXT(), "NAME", RENDERS, "One of its looks.")                                                      \
    X(lut, "lut", TEXT(), "FILE", RENDERS, "A look-up table, such as a .cube file, for the displayed picture.")        \
    X(png_16, "png-16", FLAG(), "", IN_RENDER, "Give PNG files 16 bits a channel.")                                    \
    X(meter, "meter", FLAG(), "", RENDERS, "Set the exposure for this view and light, not for the scene as imported.") \
    X(materials, "material", TEXTS(), "NAME=PRESET|FILE", RENDERS | IN_EXPORT,                                         \
      "Gives a material the look of a preset, a preset file or a .mtlx file. May repeat.")                             \
    X(variant, "variant", TEXT(), "NAME|INDEX|all", RENDERS | IN_EXPORT,                                               \
      "One of a glTF or USD scene's variants. With render, all makes a picture of each.")                              \
    X(animation, "animation", TEXT(), "NAME|INDEX", RENDERS, "Which animation to play. Default with --at: all.")       \
    X(at, "at", NUMBER(0, 1e9), "SECONDS", RENDERS, "The time in the animation, or at frame 0 of a sequence.")         \
    X(layers, "layers", FLAG(), "", IN_RENDER,                                                                         \
      "Add albedo, normal, depth, position, motion, material id and light layers to .exr files.")                      \
    X(transparent, "transparent", FLAG(), "", IN_RENDER,                                                               \
      "Alpha in place of the background. It holds caught shadows, and glass is see-through.")                          \
    X(cryptomatte, "cryptomatte", FLAG(), "", IN_RENDER, "Add mattes of objects and materials to .exr files.")         \
    X(light_groups, "light-groups", FLAG(), "", IN_RENDER, "Add the light of each light group to .exr files.")         \
    X(half, "half", FLAG(), "", IN_RENDER, "Write the colours of .exr files as half floats.")                          \
    X(compression, "compression", CHOICE(compression_choices), "NAME", IN_RENDER, "Of .exr files. Default: zip.")      \
    X(spin, "spin", INTEGER(1, 1000000), "N", IN_RENDER, "A sequence of N frames of the model turning under fixed light.")\
    X(spin_environment, "spin-environment", INTEGER(1, 1000000), "N", IN_RENDER,                                       \
      "A sequence of N frames of the HDRI turning.")                                                                   \
    X(turntable, "turntable", INTEGER(1, 1000000), "N", IN_RENDER, "A sequence of N frames round the scene.")          \
    X(camera_path, "camera-path", TEXT(), "FILE", IN_RENDER | IN_BENCH, "Camera keyframes; with render, a sequence.")  \
    X(range, "range", PAIR('-', 0, 999999), "FIRST-LAST", IN_RENDER,                                                   \
      "Those frames of the animation, path or turntable. Their numbers replace #### in the file's name.")              \
    X(fps, "fps", NUMBER(0.001, 10000), "N", IN_RENDER, "Frames in a second of animation. Default: 24.")               \
    X(overwrite, "overwrite", FLAG(), "", IN_RENDER,                                                                   \
      "Start afresh: skip no finished frame, and resume no checkpoint.")                                               \
    X(checkpoint_every, "checkpoint-every", NUMBER(0, 1e9), "SECONDS", IN_RENDER,                                      \
      "How often a still is saved beside its output, to be resumed. Default: 60; 0 is never.")                         \
    X(part, "part", PAIR('/', 0, 65536), "I/N", IN_RENDER,                                                             \
      "Take share I, from 0, of a still's samples or a sequence's frames.")                                            \
    X(warmup, "warmup", INTEGER(0, 1000000), "N", IN_BENCH, "Frames before those measured. Default: 120.")             \
    X(benchmark_kind, "benchmark-kind", CHOICE(bench_kind_choices), "KIND", IN_BENCH,                                  \
      "Performance skips the quality counters.")                                                                       \
    X(capture_every, "capture-every", INTEGER(1, 1000000), "N", IN_BENCH, "Save every Nth measured frame.")            \
    X(capture_frames, "capture-frames", TEXT(), "LIST", IN_BENCH,                                                      \
      "Save these frames, which count the warm-up: 130,140-147.")                                                      \
    X(capture_aovs, "capture-aovs", FLAG(), "", IN_BENCH, "Save guides and signals with each capture, as EXR.")        \
    X(events, "events", TEXT(), "FILE", IN_BENCH, "Edits to make at given frames.")                                    \
    X(budget_control, "budget-control", FLAG(), "", IN_BENCH, "Let frame times steer quality, as in the viewer.")      \
    X(start, "start", INTEGER(0, 1000000), "N", IN_ANALYZE, "The first capture to judge. Default: 0.")                 \
    X(count, "count", INTEGER(1, 1000000), "N", IN_ANALYZE,                                                            \
      "How many. Default: 32 for the still-camera gates, and all against references.")                                 \
    X(reference_hdr, "reference-hdr", TEXT(), "FILE", IN_ANALYZE, "A reference for the last of those captures.")       \
    X(references, "references", TEXT(), "DIR", IN_ANALYZE, "A run of the same path made with bench --spp.")            \
    X(enforce, "enforce", FLAG(), "", IN_ANALYZE | IN_BENCH, "Exit with status 2 if the gate fails.")                  \
    X(heatmap, "heatmap", TEXT(), "FILE", IN_COMPARE, "Write the FLIP map as a .png or .jpg.")                         \
    X(crop, "crop", RECTANGLE(), "X,Y,W,H", IN_COMPARE | IN_ANALYZE, "Measure only these pixels.")                     \
    X(web, "web", FLAG(), "", IN_VIEW, "Serve the viewer to a browser on this machine, or through ssh -L.")            \
    X(port, "port", INTEGER(0, 65535), "PORT", IN_VIEW, "The loopback port of --web; 0 takes a free one. Default: 8780.")\
    X(mcp_port, "mcp-port", INTEGER(0, 65535), "PORT", SERVES, "Serve MCP over HTTP on this loopback port.")           \
    X(mcp_token, "mcp-token", TEXT(), "TOKEN", SERVES,                                                                 \
      "The bearer token for HTTP. Default: LOOKDEV_MCP_TOKEN, else a random one.")                                     \
    X(mcp_access, "mcp-access", CHOICE(mcp_access_choices), "MODE", SERVES,                                            \
      "Default: allow_mutations on stdio, and confirm_mutations on HTTP.")                                             \
    X(mcp_tools, "mcp-tools", CHOICE(mcp_tool_list_choices), "LIST", SERVES,                                           \
      "The tools that clients are shown. Default: core.")                                                              \
    X(roots, "root", TEXTS(), "DIR", SERVES, "A further folder that MCP clients and a browser may use. May repeat.")   \
    X(json, "json", FLAG(), "", REPORTS, "Print one JSON object on stdout, and nothing else there.")                   \
    X(help, "help", FLAG(), "", ~0u, "Show this command's help.")

/* clang-format on */

#endif
