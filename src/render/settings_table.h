/* The one table of settings. The Settings struct, project files, --set, MCP schemas, the viewer's widgets and
 * docs/settings.md are all made from it. Include render/settings.h instead. */
#ifndef RENDER_SETTINGS_TABLE_H
#define RENDER_SETTINGS_TABLE_H

/* clang-format off */

/* Choices: X(constant, name, label, aliases...) */

#define RENDER_MODES(X) \
    X(MODE_BASELINE, "baseline", "Baseline PT", "path_tracing") \
    X(MODE_RESTIR_GI, "restir_gi", "ReSTIR GI", "restir") \
    X(MODE_RESTIR_DI, "restir_di", "ReSTIR DI") \
    X(MODE_RESTIR_GI_DI, "restir_gi_di", "ReSTIR GI + DI", "combined") \
    X(MODE_RESTIR_PT, "restir_pt", "ReSTIR PT") \
    X(MODE_RESTIR_PT_DI, "restir_pt_di", "ReSTIR PT + DI") \
    X(MODE_RTAO, "rtao", "Ambient Occlusion")

#define QUALITY_PROFILES(X) \
    X(PROFILE_INTERACTIVE_GAME, "interactive_game", "Interactive Game", "interactive_stable") \
    X(PROFILE_SHARP_PREVIEW, "sharp_preview", "Sharp Preview") \
    X(PROFILE_REFERENCE_STILL, "reference_still", "Reference Still", "still_capture")

#define DENOISERS(X) \
    X(DENOISER_OFF, "off", "Off") \
    X(DENOISER_INTERNAL, "internal", "Internal") \
    X(DENOISER_REBLUR, "reblur", "ReBLUR", "nrd_reblur") \
    X(DENOISER_RELAX, "relax", "ReLAX", "nrd_relax") \
    X(DENOISER_NEURAL, "neural", "Lookdev Neural") \
    X(DENOISER_DLSS_RR, "dlss_rr", "Lookdev Neural, upscaling") \
    X(DENOISER_OIDN, "oidn", "Open Image Denoise")

#define UPSCALING_MODES(X) \
    X(UPSCALING_QUALITY, "quality", "Quality") \
    X(UPSCALING_BALANCED, "balanced", "Balanced") \
    X(UPSCALING_PERFORMANCE, "performance", "Performance") \
    X(UPSCALING_ULTRA_PERFORMANCE, "ultra_performance", "Ultra Performance")

#define DENOISE_PRESETS(X) \
    X(PRESET_INTERACTIVE_STABLE, "interactive_stable", "Interactive Stable") \
    X(PRESET_SHARP_PREVIEW, "sharp_preview", "Sharp Preview") \
    X(PRESET_STILL_CAPTURE, "still_capture", "Still Capture")

#define RESTIR_BACKENDS(X) \
    X(RESTIR_BACKEND_BUILT_IN, "built_in", "Built In", "rtxdi") \
    X(RESTIR_BACKEND_OFF, "off", "Off")

#define SECONDARY_RATES(X) \
    X(SECONDARY_AUTO, "auto", "Auto") \
    X(SECONDARY_FULL, "full", "Full") \
    X(SECONDARY_ADAPTIVE_HALF, "adaptive_half", "Adaptive Half")

#define RESOLUTION_MODES(X) \
    X(RESOLUTION_AUTO, "auto", "Auto") \
    X(RESOLUTION_NATIVE, "native", "Native") \
    X(RESOLUTION_FIXED, "fixed", "Fixed") \
    X(RESOLUTION_DYNAMIC, "dynamic", "Dynamic")

#define SCHEDULERS(X) \
    X(SCHEDULER_AUTO, "auto", "Auto") \
    X(SCHEDULER_LOOP, "loop", "Loop") \
    X(SCHEDULER_QUEUES, "queues", "Queues")

#define JITTER_MODES(X) \
    X(JITTER_STABLE32, "stable32", "Stable 32") \
    X(JITTER_STABLE16, "stable16", "Stable 16") \
    X(JITTER_HALTON, "halton", "Halton") \
    X(JITTER_OFF, "off", "Off")

#define FOCUS_MODES(X) \
    X(FOCUS_NORMAL, "normal", "Normal") \
    X(FOCUS_ISOLATE, "isolate", "Isolate") \
    X(FOCUS_DIM, "dim", "Dim")

#define GROUND_MODES(X) \
    X(GROUND_OFF, "off", "Off") \
    X(GROUND_SHADOW_CATCHER, "shadow_catcher", "Shadow Catcher") \
    X(GROUND_FLOOR, "floor", "Floor and Backdrop")

#define BACKGROUND_MODES(X) \
    X(BACKGROUND_ENVIRONMENT, "environment", "Environment") \
    X(BACKGROUND_COLOR, "color", "Colour") \
    X(BACKGROUND_IMAGE, "image", "Backplate")

/* Settings: X(member, key, KIND(default, range...) as in base/field.h, the history that a change drops, help) */

#define RAY_BUDGET_SETTINGS(X) \
    X(moving_spp, "movingSpp", INTEGER(1, 1, 8), DROP_NONE, "Samples a pixel in each frame while the camera moves.") \
    X(moving_bounces, "movingBounces", INTEGER(2, 1, 16), DROP_NONE, \
      "Most bounces that are traced while things move; the radiance cache adds the rest.") \
    X(static_base_spp, "staticBaseSpp", INTEGER(1, 1, 8), DROP_NONE, "Samples a pixel in each frame at rest.") \
    X(static_max_spp, "staticMaxSpp", INTEGER(2, 1, 16), DROP_NONE, "Most samples that a noisy pixel gets at rest.") \
    X(static_bounces, "staticBounces", INTEGER(4, 1, 16), DROP_NONE, "Most bounces traced at rest.") \
    X(settle_frames, "settleFrames", INTEGER(8, 0, 120), DROP_NONE, "Frames from the last movement to full quality.") \
    X(target_gpu_ms, "targetGpuMs", NUMBER(14.5f, 1, 100), DROP_NONE, \
      "The frame time, in milliseconds, that budget control aims for.")

#define QUALITY_SETTINGS(X) \
    X(quality_profile, "qualityProfile", CHOICE(QualityProfile, profile_choices, PROFILE_INTERACTIVE_GAME), \
      DROP_LIGHTING, "Denoised frames, or an unbiased still. Also sets the denoiser, its preset and the clamp.") \
    X(restir_backend, "restirBackend", CHOICE(RestirBackend, restir_backend_choices, RESTIR_BACKEND_BUILT_IN), \
      DROP_LIGHTING, "When off, the ReSTIR modes fall back to the baseline.") \
    X(secondary_shading_rate, "secondaryShadingRate", CHOICE(SecondaryRate, secondary_rate_choices, SECONDARY_AUTO), \
      DROP_NONE, "Whether stable pixels trace their secondary rays in every other frame only.") \
    X(resolution_mode, "resolutionMode", CHOICE(ResolutionMode, resolution_choices, RESOLUTION_AUTO), DROP_NONE, \
      "How the render size follows the output size. Auto is dynamic on the CPU and native on a GPU.") \
    X(fixed_render_scale, "fixedRenderScale", NUMBER(1, 0.25, 1), DROP_NONE, "The render scale in the fixed mode.") \
    X(min_render_scale, "minRenderScale", NUMBER(0.25f, 0.25, 1), DROP_NONE, "The lowest dynamic render scale.") \
    X(max_render_scale, "maxRenderScale", NUMBER(1, 0.25, 1), DROP_NONE, "The highest dynamic render scale.") \
    X(final_taa, "finalTaa", BOOLEAN(true), DROP_DENOISER, "Temporal anti-aliasing after the denoiser.") \
    X(sharpen_strength, "sharpenStrength", NUMBER(0, 0, 1), DROP_NONE, "Sharpening after anti-aliasing.") \
    X(reference_spp, "referenceSpp", INTEGER(4096, 1, 1048576), DROP_NONE, \
      "Samples a pixel at which a reference still stops.") \
    X(texture_size_limit, "textureSizeLimit", INTEGER(16384, 1, 16384), DROP_ALL, \
      "Pixels of a texture's longer side that stay on the device.") \
    X(ray_budget, "rayBudget", GROUP(RayBudgetSettings, ray_budget_fields), DROP_NONE, \
      "What an interactive frame may spend.")

/* The members of scene/camera.h's Camera. The renderer finds cuts itself. */
#define CAMERA_SETTINGS(X) \
    X(position, "position", VECTOR(3, -UNBOUNDED, UNBOUNDED, 0, 0, 0), DROP_STILL, "In scene units; +Y is up.") \
    X(yaw, "yaw", NUMBER(0, -UNBOUNDED, UNBOUNDED), DROP_STILL, "Radians from +Z toward +X.") \
    X(pitch, "pitch", NUMBER(0, -1.5708, 1.5708), DROP_STILL, "Radians above the horizon.") \
    X(roll, "roll", NUMBER(0, -6.2832, 6.2832), DROP_STILL, "Radians by which the up vector tips to the right.") \
    X(fov_degrees, "fovDegrees", NUMBER(60, 0.01, 179), DROP_STILL, "The vertical field of view.") \
    X(orthographic_height, "orthographicHeight", NUMBER(0, 0, UNBOUNDED), DROP_STILL, \
      "Scene units that an orthographic picture spans; 0 is a perspective camera.") \
    X(aperture_radius, "apertureRadius", NUMBER(0, 0, UNBOUNDED), DROP_STILL, \
      "Of the lens, in scene units; 0 keeps everything sharp.") \
    X(focus_distance, "focusDistance", NUMBER(1, 0, UNBOUNDED), DROP_STILL, "Scene units to the plane in focus.") \
    X(near_clip, "nearClip", NUMBER(0, 0, UNBOUNDED), DROP_STILL, "The camera sees nothing nearer, in scene units.") \
    X(far_clip, "farClip", NUMBER(0, 0, UNBOUNDED), DROP_STILL, \
      "The camera sees nothing farther, in scene units; 0 is no limit.") \
    X(mirrored, "mirrored", BOOLEAN(false), DROP_STILL, "Flips the picture from left to right.")

/* The session, not the renderer, adds the procedural area lights to Scene.lights. */
#define LIGHTING_SETTINGS(X) \
    X(direction, "direction", VECTOR(3, -UNBOUNDED, UNBOUNDED, -0.35f, -0.8f, 0.45f), DROP_LIGHTING, \
      "The way that sunlight travels; of any length but 0.") \
    X(color, "color", COLOR(3, 100, 1, 0.96f, 0.88f), DROP_LIGHTING, "Of the sun.") \
    X(intensity, "intensity", NUMBER(4, 0, 100), DROP_LIGHTING, "The sun's irradiance; 0 removes the sun.") \
    X(sun_intensity, "sunIntensity", NUMBER(8, 0, 50), DROP_LIGHTING, "Radiance of the sun's disc in the sky.") \
    X(sun_size, "sunSize", NUMBER(0.012f, 0.001, 0.08), DROP_LIGHTING, "The radius of that disc, in radians.") \
    X(sky_enabled, "skyEnabled", BOOLEAN(true), DROP_LIGHTING, "The gradient sky, where no environment replaces it.") \
    X(sky_intensity, "skyIntensity", NUMBER(1, 0, 10), DROP_LIGHTING, "Multiplies the sky.") \
    X(sky_color, "skyColor", COLOR(3, 100, 0.015f, 0.08f, 0.16f), DROP_LIGHTING, "A faint tint over the whole sky.") \
    X(sky_horizon_color, "skyHorizonColor", COLOR(3, 100, 0.42f, 0.63f, 0.86f), DROP_LIGHTING, "At the horizon.") \
    X(sky_zenith_color, "skyZenithColor", COLOR(3, 100, 0.05f, 0.2f, 0.52f), DROP_LIGHTING, "Straight up.") \
    X(sky_ground_color, "skyGroundColor", COLOR(3, 100, 0.025f, 0.035f, 0.045f), DROP_LIGHTING, "Below the horizon.") \
    X(environment_enabled, "environmentEnabled", BOOLEAN(false), DROP_LIGHTING, \
      "Uses the environment image in place of the sky.") \
    X(environment_intensity, "environmentIntensity", NUMBER(1, 0, 10), DROP_LIGHTING, "Multiplies the environment.") \
    X(environment_color_space, "environmentColorSpace", SYMBOL(128), DROP_LIGHTING, \
      "The OpenColorIO colour space of the environment's file; empty leaves it to the file.") \
    X(environment_rotation, "environmentRotation", NUMBER(0, -3.1416, 3.1416), DROP_LIGHTING, \
      "Turns the environment about +Y, in radians.") \
    X(emissive_intensity, "emissiveIntensity", NUMBER(1, 0, 30), DROP_LIGHTING, "Multiplies all materials' emission.") \
    X(procedural_area_lights, "proceduralAreaLights", BOOLEAN(false), DROP_LIGHTING, \
      "Adds three studio lights, placed from the scene's bounds.") \
    X(area_light_intensity, "areaLightIntensity", NUMBER(12, 0, 1000), DROP_LIGHTING, "Radiance of those three.") \
    X(sun_nee, "sunNEE", BOOLEAN(true), DROP_LIGHTING, "Samples the sun with shadow rays.") \
    X(sky_nee, "skyNEE", BOOLEAN(true), DROP_LIGHTING, "Samples the sky or environment with shadow rays.") \
    X(emissive_triangle_lights, "emissiveTriangleLights", BOOLEAN(true), DROP_LIGHTING, \
      "Samples emissive surfaces with shadow rays.")

/* The session, not the renderer, adds the ground's mesh and material to the Scene. */
#define GROUND_SETTINGS(X) \
    X(mode, "mode", CHOICE(GroundMode, ground_choices, GROUND_OFF), DROP_ALL, \
      "A shadow catcher shows the background with shadows on it. A floor curves up into a backdrop.") \
    X(position, "position", VECTOR(3, -UNBOUNDED, UNBOUNDED, 0, 0, 0), DROP_LIGHTING, \
      "Its centre. Switching the ground on puts that under the scene's lowest point.") \
    X(size, "size", NUMBER(1, 1e-12, 1e12), DROP_LIGHTING, \
      "The radius of what stands on it, in scene units: it scales the backdrop and the fade.") \
    X(yaw, "yaw", NUMBER(0, -UNBOUNDED, UNBOUNDED), DROP_LIGHTING, \
      "Where the backdrop stands, in radians from +Z toward +X.") \
    X(color, "color", COLOR(3, 1, 0.6f, 0.6f, 0.6f), DROP_LIGHTING, \
      "Its albedo. A shadow catcher before a background colour takes that colour instead.") \
    X(reflection, "reflection", NUMBER(0, 0, 1), DROP_LIGHTING, "The share of the light that it mirrors.") \
    X(roughness, "roughness", NUMBER(0.15f, 0, 1), DROP_LIGHTING, "Of that reflection.") \
    X(fade, "fade", NUMBER(0, 0, 100), DROP_LIGHTING, \
      "Caught shadows and reflections end this many sizes from the centre; 0 is never.")

#define BACKGROUND_SETTINGS(X) \
    X(mode, "mode", CHOICE(BackgroundMode, background_choices, BACKGROUND_ENVIRONMENT), DROP_LIGHTING, \
      "What the camera sees where it meets nothing. The light does not change.") \
    X(color, "color", COLOR(3, 1, 1, 1, 1), DROP_LIGHTING, "Linear. It is shown with no exposure or tone mapping.") \
    X(blur, "blur", NUMBER(0, 0, 1), DROP_LIGHTING, "Of the environment as a background.")

#define PATH_TRACING_SETTINGS(X) \
    X(bounce_limit, "bounceLimit", INTEGER(0, 0, 65535), DROP_LIGHTING, \
      "Most scattering events on a path; 1 is direct light. At 0 a still has no limit and frames follow rayBudget.") \
    X(glass_bounces, "glassBounces", INTEGER(8, 0, 64), DROP_LIGHTING, \
      "Further bounces that an interactive path may spend in smooth glass and mirrors.") \
    X(min_bounces, "minBounces", INTEGER(2, 0, 8), DROP_LIGHTING, "Bounces before Russian roulette may end a path.") \
    X(radiance_clamp, "radianceClamp", NUMBER_OR_ZERO(8, 1, 100), DROP_LIGHTING, \
      "The luminance above which a lone bright sample is shared out among its neighbours; 0 is never.") \
    X(temporal_clamp, "temporalClamp", NUMBER(1.5f, 0.25, 4), DROP_DENOISER, \
      "How far history may lie from a pixel's neighbourhood.") \
    X(max_accum_samples, "maxAccumSamples", INTEGER(256, 1, 4096), DROP_NONE, \
      "Frames without a change after which an interactive picture counts as converged, and starts to become its still.") \
    X(freeze_accumulation, "freezeAccumulation", BOOLEAN(false), DROP_NONE, "Keeps the picture as it is.") \
    X(adaptive_sampling, "adaptiveSampling", BOOLEAN(true), DROP_NONE, "Gives noisy pixels more samples.") \
    X(max_adaptive_spp, "maxAdaptiveSPP", INTEGER(2, 1, 4), DROP_NONE, \
      "Most samples that such a pixel gets; quality.rayBudget.staticMaxSpp caps it.") \
    X(variance_threshold, "varianceThreshold", NUMBER(0.18f, 0.02, 1), DROP_NONE, \
      "The relative noise above which a pixel counts as noisy.") \
    X(disocclusion_boost, "disocclusionBoost", NUMBER(1, 0, 4), DROP_NONE, "Favours pixels that have no history.") \
    X(energy_compensation, "energyCompensation", BOOLEAN(true), DROP_LIGHTING, \
      "Restores the light that rough microfacets scatter more than once. A pbrt scene starts with it off.") \
    X(texture_filtering, "textureFiltering", BOOLEAN(true), DROP_LIGHTING, "Picks mip levels by ray cones.") \
    X(scheduler, "scheduler", CHOICE(Scheduler, scheduler_choices, SCHEDULER_AUTO), DROP_STILL, \
      "Whether paths run as one loop or as compacted ray queues. Auto takes the faster for the tracer.")

#define RESTIR_SETTINGS(X) \
    X(temporal_reuse, "temporalReuse", BOOLEAN(true), DROP_LIGHTING, "GI and PT reuse the last frame's samples.") \
    X(spatial_reuse_passes, "spatialReusePasses", INTEGER(2, 0, 4), DROP_LIGHTING, \
      "Each two pair a pixel with one more neighbour in GI and PT. An odd one does so only where history is young.") \
    X(candidate_samples, "candidateSamples", INTEGER(1, 1, 4), DROP_LIGHTING, \
      "Fresh paths that GI and PT trace for each pixel in each frame.") \
    X(m_clamp, "mClamp", NUMBER(20, 1, 64), DROP_LIGHTING, "Most confidence that GI and PT history may carry.") \
    X(di_temporal_reuse, "diTemporalReuse", BOOLEAN(true), DROP_LIGHTING, "DI reuses the last frame's samples.") \
    X(di_spatial_reuse_passes, "diSpatialReusePasses", INTEGER(2, 0, 4), DROP_LIGHTING, \
      "The same for DI.") \
    X(di_candidate_samples, "diCandidateSamples", INTEGER(1, 1, 4), DROP_LIGHTING, "Pairs of fresh DI candidates.") \
    X(di_m_clamp, "diMClamp", NUMBER(20, 1, 64), DROP_LIGHTING, "Most confidence that DI history may carry.") \
    X(spatial_radius, "spatialRadius", INTEGER(16, 1, 64), DROP_LIGHTING, "Pixels within which neighbours lie.") \
    X(reservoir_reprojection, "reservoirReprojection", BOOLEAN(true), DROP_LIGHTING, \
      "Finds history along motion vectors.") \
    X(reservoir_validation, "reservoirValidation", BOOLEAN(true), DROP_LIGHTING, \
      "Refuses history from another surface.") \
    X(gi_validation_ray, "giValidationRay", BOOLEAN(false), DROP_LIGHTING, \
      "Checks that reused GI and PT samples are still visible, even when the scene is at rest.") \
    X(reservoir_max_age, "reservoirMaxAge", INTEGER(8, 1, 32), DROP_LIGHTING, \
      "Frames for which a sample is trusted while the scene moves.") \
    X(checkerboard, "checkerboard", BOOLEAN(false), DROP_LIGHTING, "PT traces every other pixel in each frame.")

#define DENOISE_SETTINGS(X) \
    X(enabled, "enabled", BOOLEAN(true), DROP_DENOISER, "Runs the denoiser.") \
    X(backend, "backend", CHOICE(Denoiser, denoiser_choices, DENOISER_RELAX), DROP_LIGHTING, \
      "internal, reblur and relax are presets of one filter. neural is Lookdev's own network, and dlss_rr the " \
      "same at the scale of dlssMode. oidn makes the picture a still.") \
    X(dlss_mode, "dlssMode", CHOICE(UpscalingMode, upscaling_choices, UPSCALING_QUALITY), DROP_NONE, \
      "The render scale of dlss_rr, in place of quality.resolutionMode: 2/3, 0.58, 1/2 or 1/3.") \
    X(preset, "preset", CHOICE(DenoisePreset, preset_choices, PRESET_INTERACTIVE_STABLE), DROP_DENOISER, \
      "Sets the twelve values from movingJitterScale to strength.") \
    X(moving_jitter_scale, "movingJitterScale", NUMBER(0.25f, 0, 1), DROP_DENOISER, \
      "Scales the jitter while the camera moves.") \
    X(max_history_frames, "maxHistoryFrames", INTEGER(32, 1, 128), DROP_DENOISER, "Most frames in a pixel's history.") \
    X(temporal_alpha_min, "temporalAlphaMin", NUMBER(0.04f, 0.01, 0.5), DROP_DENOISER, \
      "The new frame's weight in a stable pixel.") \
    X(temporal_alpha_max, "temporalAlphaMax", NUMBER(0.22f, 0.01, 0.8), DROP_DENOISER, \
      "The new frame's weight in a changing pixel.") \
    X(history_clamp_sigma, "historyClampSigma", NUMBER(1.5f, 0.5, 4), DROP_DENOISER, \
      "Standard deviations by which history may differ from the new frame.") \
    X(reactive_threshold, "reactiveThreshold", NUMBER(0.35f, 0.05, 1), DROP_DENOISER, \
      "The relative change of light that shortens history.") \
    X(specular_history_scale, "specularHistoryScale", NUMBER(0.45f, 0, 1), DROP_DENOISER, \
      "The length of specular history, against diffuse.") \
    X(atrous_passes, "atrousPasses", INTEGER(3, 0, 5), DROP_DENOISER, "Passes of the spatial filter.") \
    X(diffuse_filter_strength, "diffuseFilterStrength", NUMBER(0.85f, 0, 1), DROP_DENOISER, "Blur of diffuse light.") \
    X(specular_filter_strength, "specularFilterStrength", NUMBER(0.35f, 0, 1), DROP_DENOISER, "Blur of reflections.") \
    X(variance_scale, "varianceScale", NUMBER(1.25f, 0.25, 4), DROP_DENOISER, "Multiplies the estimated noise.") \
    X(strength, "strength", NUMBER(0.85f, 0, 1), DROP_DENOISER, "The overall strength of the spatial filter.") \
    X(normal_sigma, "normalSigma", NUMBER(0.25f, 0.05, 1), DROP_DENOISER, "Tolerance for unlike normals.") \
    X(depth_sigma, "depthSigma", NUMBER(0.02f, 0.002, 0.1), DROP_DENOISER, "Tolerance for unlike relative depth.") \
    X(luminance_sigma, "luminanceSigma", NUMBER(1.5f, 0.1, 8), DROP_DENOISER, "Tolerance for unlike brightness.") \
    X(albedo_sigma, "albedoSigma", NUMBER(0.35f, 0.05, 1), DROP_DENOISER, "Tolerance for unlike albedo.") \
    X(split_signal_denoise, "splitSignalDenoise", BOOLEAN(true), DROP_DENOISER, \
      "Filters diffuse and specular light each in its own way.") \
    X(realtime_reconstruction, "realtimeReconstruction", BOOLEAN(true), DROP_DENOISER, \
      "Reuses earlier frames in the denoiser.") \
    X(temporal_stability, "temporalStability", BOOLEAN(true), DROP_DENOISER, "Holds history in check against lag.") \
    X(camera_jitter, "cameraJitter", BOOLEAN(true), DROP_DENOISER, "Moves samples within the pixel between frames.") \
    X(jitter_mode, "jitterMode", CHOICE(JitterMode, jitter_choices, JITTER_STABLE32), DROP_DENOISER, \
      "The sequence of those offsets.")

#define RTAO_SETTINGS(X) \
    X(radius, "radius", NUMBER(0, 0, UNBOUNDED), DROP_LIGHTING, \
      "Scene units within which a surface occludes; 0 is a tenth of the scene's diagonal.") \
    X(intensity, "intensity", NUMBER(1, 0, 4), DROP_LIGHTING, "How dark occlusion is.") \
    X(samples, "samples", INTEGER(1, 1, 64), DROP_LIGHTING, "Occlusion rays a pixel in each frame.")

/* The session, not the renderer, adds the metered exposure. */
#define COLOR_MANAGEMENT_SETTINGS(X) \
    X(auto_exposure, "autoExposure", BOOLEAN(true), DROP_NONE, \
      "Adds the exposure that was metered once for the scene's own lights. Setting the exposure turns it off.") \
    X(exposure, "exposure", NUMBER(0, -20, 20), DROP_NONE, "In EV. Linear files do not change.") \
    X(tone_mapper, "toneMapper", CHOICE(u32, tone_mapper_choices, TONE_MAPPER_PBR_NEUTRAL), DROP_NONE, \
      "The curve from radiance to the display's range. aces is a fit; ocio is OpenColorIO's view, such as ACES 2.0.") \
    X(gamma, "gamma", NUMBER_OR_ZERO(0, 0.8, 4), DROP_NONE, "Of a plain power curve; 0 is the sRGB curve.") \
    X(working_space, "workingSpace", CHOICE(u32, working_space_choices, WORKING_REC709), DROP_ALL, \
      "The primaries that light is traced in, and that linear pictures have.") \
    X(ocio_config, "ocioConfig", SYMBOL(4095), DROP_ALL, \
      "An OpenColorIO configuration: a file, or ocio://default. Empty is the one in $OCIO, else that.") \
    X(display, "display", SYMBOL(128), DROP_NONE, "One of its displays; empty is its default.") \
    X(view_transform, "viewTransform", SYMBOL(128), DROP_NONE, "One of that display's views; empty is its default.") \
    X(look, "look", SYMBOL(128), DROP_NONE, "One of its looks, applied before the view.") \
    X(lut, "lut", SYMBOL(4095), DROP_NONE, "A look-up table, such as a .cube file, applied to the displayed picture.") \
    X(lut_input, "lutInput", SYMBOL(128), DROP_NONE, \
      "The colour space that the table takes, such as ACEScct. The table then replaces the view.") \
    X(png_16_bits, "png16Bits", BOOLEAN(false), DROP_NONE, "Rendered PNG files have 16 bits a channel.")

/* The session, not the renderer, applies the material focus to Scene.materials. */
#define VIEW_SETTINGS(X) \
    X(debug_view, "debugView", INDEXED_CHOICE(u32, debug_view_choices, VIEW_FINAL), DROP_VIEW, \
      "What the picture shows.") \
    COLOR_MANAGEMENT_SETTINGS(X) \
    X(normal_map_y_flip, "normalMapYFlip", BOOLEAN(true), DROP_ALL, \
      "True reads normal maps as the scene's format says; false inverts their green.") \
    X(material_focus_mode, "materialFocusMode", CHOICE(FocusMode, focus_choices, FOCUS_NORMAL), DROP_NONE, \
      "Blacks out or dims every material but the selected one.") \
    X(selected_material, "selectedMaterial", INTEGER(0, 0, 16777215), DROP_NONE, "The index of that material.")

#define OUTPUT_SETTINGS(X) \
    X(width, "width", INTEGER(0, 0, 16384), DROP_NONE, "Pixels; 0 takes the window's width, or the scene's.") \
    X(height, "height", INTEGER(0, 0, 16384), DROP_NONE, "Pixels; 0 takes the window's height, or the scene's.")

#define NAVIGATION_SETTINGS(X) \
    X(base_move_speed, "baseMoveSpeed", NUMBER_OR_ZERO(0, 0.001, 100000), DROP_NONE, \
      "Scene units a second when flying; 0 suits the scene's size.") \
    X(fast_move_speed, "fastMoveSpeed", NUMBER_OR_ZERO(0, 0.001, 100000), DROP_NONE, \
      "The same with Shift held; 0 is four times the base speed.")

#define ALL_SETTINGS(X) \
    X(mode, "mode", CHOICE(RenderMode, mode_choices, MODE_BASELINE), DROP_LIGHTING, \
      "How interactive frames estimate light.") \
    X(quality, "quality", GROUP(QualitySettings, quality_fields), DROP_NONE, "Profile, resolution and budget.") \
    X(camera, "camera", GROUP(Camera, camera_fields), DROP_NONE, "Where the picture is taken from.") \
    X(lighting, "lighting", GROUP(LightingSettings, lighting_fields), DROP_NONE, "Sun, sky and environment.") \
    X(ground, "ground", GROUP(GroundSettings, ground_fields), DROP_NONE, "What the scene stands on.") \
    X(background, "background", GROUP(BackgroundSettings, background_fields), DROP_NONE, "What lies behind it.") \
    X(path_tracing, "pathTracing", GROUP(PathTracingSettings, path_tracing_fields), DROP_NONE, "Paths and samples.") \
    X(restir, "restir", GROUP(RestirSettings, restir_fields), DROP_NONE, "Sample reuse in the ReSTIR modes.") \
    X(denoise, "denoise", GROUP(DenoiseSettings, denoise_fields), DROP_NONE, "The denoiser and the jitter.") \
    X(rtao, "rtao", GROUP(RtaoSettings, rtao_fields), DROP_NONE, "Ambient occlusion.") \
    X(view, "view", GROUP(ViewSettings, view_fields), DROP_NONE, "Debug views and colour management.") \
    X(output, "output", GROUP(OutputSettings, output_fields), DROP_NONE, "The size of the picture.") \
    X(navigation, "navigation", GROUP(NavigationSettings, navigation_fields), DROP_NONE, "Flying in the viewer.")

/* clang-format on */

#endif
