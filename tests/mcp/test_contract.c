/* What D3D12LookDevPT's clients read from the tools' results, and the folders that a server starts with. */
#include "session/fixture.h"

#include "mcp/internal.h"

#include <string.h>
#include <unistd.h>

#define EDIT "ok action validateOnly diagnostics stats"
#define SDK "compiled selected active evaluationReady lastError fallbackReason"

/* A row with no tool looks into the result of the row before. */
static const struct {
    const char *tool, *params, *object, *keys;
} contract[] = {
    {"get_state", "{}", "", "scenePath environmentPath projectPath projectDirty quality finalTaaActive"},
    {.object = "resolution", "mode outputWidth outputHeight renderWidth renderHeight activeScale taauActive"},
    {.object = "camera", "position yaw pitch roll fovDegrees baseMoveSpeed fastMoveSpeed"},
    {.object = "lighting",
     "direction color intensity rayTMin skyEnabled skyIntensity sunIntensity sunSize environmentEnabled "
     "environmentIntensity environmentRotation emissiveTriangleLights proceduralAreaLights"},
    {.object = "pathTracing",
     "mode samplesPerFrame maxBounces minBounces radianceClamp maxAccumSamples freezeAccumulation adaptiveSampling "
     "requestedSecondaryShadingRate activeSecondaryRate autoSecondaryHalfActive"},
    {.object = "restir",
     "temporalReuse diTemporalReuse spatialReusePasses diSpatialReusePasses spatialRadius candidateSamples "
     "diCandidateSamples mClamp diMClamp reservoirReprojection reservoirValidation giValidationRay reservoirMaxAge "
     "requestedBackend rtxdiAvailable effective activeIndirectAlgorithm"},
    {.object = "restir.rtxdiStatus",
     "requestedAtBuild compiled sdkAvailable runtimeLibraryLinked evaluationReady diEvaluationReady giEvaluationReady "
     "ptEvaluationReady diActive giActive ptActive diReservoirBytes giReservoirBytes ptReservoirBytes version "
     "sdkCommit runtimeCommit fallbackReason"},
    {.object = "denoise",
     "preset presetLabel backend backendLabel activeBackend dlssMode enabled dlssEnabledWhenAvailable "
     "splitSignalDenoise realtimeReconstruction cameraJitter temporalStability jitterMode movingJitterScale "
     "currentJitterStrength cameraMotionAmount temporalHistoryValid maxHistoryFrames historyClampSigma "
     "reactiveThreshold spatialIterations atrousPasses strength"},
    {.object = "denoise.dlss", SDK},
    {.object = "denoise.nrd", SDK},
    {.object = "frameState",
     "frameNumber progressiveSampleCount changeMask validHistoryDomains cameraCut frameAndHistoryMiB"},
    {.object = "frameState.revisions", "scene geometry material light hdri backend qualityProfile"},
    {.object = "view",
     "debugView debugViewLabel normalMapYFlip exposure gamma toneMapper materialFocusMode selectedMaterial"},
    {"get_stats", "{}", "",
     "api adapter dxrTier materials textures vertices indices submittedIndices primitives blasGeometries "
     "blasOriginalBytes blasCompactedBytes tlasInstances lights emissiveTriangleLights proceduralAreaLights "
     "samplesAccumulated activeMode finalTaaActive reservoirCount historyDomains.validMask "
     "historyDomains.lastChangeMask mcp.running mcp.pendingCommands"},
    {.object = "resolution", "width height renderWidth renderHeight"},
    {.object = "gpuTiming",
     "supported valid pipelineMs pathTraceMs restirReuseMs restirGiInitialMs restirGiFusedMs restirPtInitialMs "
     "restirPtFusedMs denoiseMs copyMs uiMs completedFrameSerial"},
    {.object = "resourceMemory",
     "frameAndHistoryBytes frameAndHistoryMiB budgetMiB headroomMiB restirAliasHeapBytes taaOutputHistoryAliased "
     "withinBudget allocationProfile"},
    {.object = "textureResidency", "budgetBytes residentBytes dedicatedVideoMemoryBytes withinBudget"},
    {.object = "secondaryShading",
     "requested effective activeRate autoHalfActive extraSampleQuotaEnabled bouncePenalty overBudgetFrames "
     "underBudgetFrames"},
    {.object = "denoiser",
     "preset backend activeBackend enabled temporalStability historyValid jitterMode jitterStrength spatialIterations "
     "atrousPasses dlss nrd"},
    {"list_materials", "{}", "materials.0",
     "index name sourceMaterialId baseColor emissive roughness metallic occlusionStrength normalStrength alphaCutoff "
     "alphaMasked packedORM gltfExtensions meshCount triangleCount hasEmissive hasAlpha"},
    {.object = "materials.0.textures.13",
     "slot key label sourcePath path overrideEnabled binding exists sourceWidth sourceHeight residentWidth "
     "residentHeight mipLevels format container transcodeFormat residentBytes fallback fallbackReason"},
    {"list_debug_views", "{}", "debugViews.58", "id label key"},
    {"list_render_modes", "{}", "renderModes.5", "id label value"},
    {"get_diagnostics", "{}", "", "scene project mcp lastCapture"},
    {.object = "server",
     "running endpoint lastError activeLegacySessions activeSubscriptions activeRequests pendingCommands "
     "recentRequests"},
    {"capture_viewport", "{'label': 'A'}", "", "ok diagnostics captureId resource idResource mimeType"},
    {"capture_debug_pack", "{'views': ['Direct Signal'], 'restoreView': true}", "",
     "ok restoredDebugView captures.0.id captures.0.debugView captures.0.label captures.0.resource"},
    {"compare_captures", "{'beforeCaptureId': '1', 'afterCaptureId': 2}", "",
     "id beforeCaptureId afterCaptureId heatmapUri fingerprints.sceneMatches fingerprints.cameraMatches"},
    {.object = "metrics", "linearSrgbRmse psnr luminanceSsim maximumDifference changedPixelRatio changedPixelCount"},
    {"audit_scene", "{}", "", "revisionFingerprint counts.error counts.warning counts.info textureResidency issues"},
    {.object = "scene",
     "vertices triangles meshes instances materials textureReferences analyticLights degenerateTriangles "
     "materialFeatureMask"},
    {.object = "gltf", "extensionsUsed extensionsRequired unsupportedExtensions"},
    {"probe_surfaces", "{'points': [{'x': 0.5, 'y': 0.5}]}", "",
     "ok coordinateSpace sceneFingerprint cameraFingerprint"},
    {.object = "probes.0",
     "index normalized outputPixel renderPixel hit radiance instanceId geometryId primitiveId materialId hitDistance "
     "depth worldPosition geometricNormal shadingNormal uv baseColor roughness metallic emissive ao directRadiance "
     "indirectRadiance historyConfidence"},
    {"start_review", "{'settleFrames': 0}", "", "ok reviewId state resource"},
    {"cancel_review", "{'reviewId': '1'}", "",
     "ok id preset state stage progress code diagnostics audit captures comparison"},
    {"validate_action", "{'method': 'set_view', 'params': {'debugView': 1}}", "", EDIT},
    {"set_material", "{'index': 0, 'gltfExtensions': {'featureMask': 1}}", "", EDIT},
    {"run_actions", "{'actions': [{'method': 'set_view', 'params': {}}], 'stopOnError': true}", "",
     "ok validateOnly appliedCount stats"},
    {"create_checkpoint", "{}", "", "ok checkpointId label sceneFingerprint resource"},
    {"restore_checkpoint", "{'checkpointId': '1'}", "", "ok checkpointId"},
    {"delete_checkpoint", "{'checkpointId': '1'}", "", "ok checkpointId"},
    {"reset_reservoirs", "{}", "", "ok diagnostics stats"},
    {"reset_camera_view", "{}", "", "ok diagnostics state.camera"},
    {"set_camera_speed", "{'baseMoveSpeed': 17, 'fastMoveSpeed': 58.2}", "", "ok baseMoveSpeed fastMoveSpeed"},
    {"fit_camera_to_scene", "{}", "", "ok padding camera.position camera.yaw camera.pitch"},
    {"save_project_as", "{'path': 'a.lookdevpt.json'}", "", "ok diagnostics projectPath"},
    {"load_project", "{'path': 'a.lookdevpt.json'}", "", "ok diagnostics projectPath"},
    {"start_benchmark", "{'cameraPath': 'path.json', 'frames': 1, 'warmup': 0}", "",
     "ok benchmarkId state resource totalFrames"},
    {"get_benchmark", "{'benchmarkId': '1'}", "",
     "ok id kind state progress completedFrames totalFrames diagnostics artifacts"},
    {"cancel_benchmark", "{'benchmarkId': '1'}", "", "ok benchmarkId state"},
    {"set_display_resolution", "{'preset': '720p'}", "", "ok target.preset target.width target.height"},
};

static void every_result_has_the_originals_fields(void **) {
    Error error;
    McpServer *server = mcp_create(session, &(McpOptions){}, &error);
    assert_ok(server, &error);
    json_t *result = NULL;
    for (size_t i = 0; i < COUNT_OF(contract); i++) {
        if (contract[i].tool) {
            json_decref(result);
            result = tool_query(server, contract[i].tool, parse_loosely("%s", contract[i].params), &error);
            assert_ok(result, &error);
        }
        char keys[512], *rest = NULL;
        snprintf(keys, sizeof keys, "%s", contract[i].keys);
        for (const char *key = strtok_r(keys, " ", &rest); key; key = strtok_r(NULL, " ", &rest))
            assert_non_null(member(member(result, contract[i].object), key));
    }
    json_decref(result);
    mcp_free(server);
}

static void the_top_of_the_file_system_is_no_working_folder(void **) {
    assert_int_equal(chdir("/"), 0);
    for (size_t count = 0; count < 2; count++) {
        Error error;
        McpServer *server =
            mcp_create(session, &(McpOptions){.input = count ? scratch_path("studio/studio.gltf") : NULL}, &error);
        assert_ok(server, &error);
        assert_int_equal(server->roots.count, count);
        assert_null(tool_query(server, "save_project_as", json_pack("{s:s}", "path", scratch_path("a.json")), &error));
        assert_error(&error, ERROR_FORBIDDEN, "--root");
        mcp_free(server);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_result_has_the_originals_fields),
        SESSION_TEST(the_top_of_the_file_system_is_no_working_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
