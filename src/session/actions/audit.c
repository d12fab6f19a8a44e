/* audit_scene: finds faults that would spoil a project's picture. Importers repair or refuse broken geometry, and say
 * so in the warnings that the audit passes on. */
#include "session/internal.h"

#include "project/materials.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { ISSUES_OF_A_CODE = 32 };

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_INFO } Severity;
static const char *const severity_names[] = {"error", "warning", "info"};

/* X(constant, code, severity, the type of what it is about, suggestion) */
#define FINDINGS(X)                                                                                                    \
    X(EMPTY, "scene.geometry.empty", SEVERITY_ERROR, "scene", "Open a scene that has triangles.")                      \
    X(IMPORT, "scene.import.warning", SEVERITY_WARNING, "scene", "See whether this shows in the picture.")             \
    X(EXTENSION, "gltf.extension.optional_fallback", SEVERITY_WARNING, "extension", "Export without that extension.")  \
    X(DEGENERATE, "geometry.primitive.degenerate", SEVERITY_WARNING, "mesh", "Merge its doubled vertices.")            \
    X(DUPLICATE, "material.name.duplicate", SEVERITY_WARNING, "material", "Name it by its index.")                     \
    X(UNUSED, "material.unused", SEVERITY_INFO, "material", "Editing it changes nothing.")                             \
    X(TEXTURE, "texture.file.missing", SEVERITY_WARNING, "material",                                                   \
      "Give the slot a file with set_material_texture.")                                                               \
    X(UVS, "texture.uvs.missing", SEVERITY_WARNING, "material", "Give it a triplanarSize, or the mesh UVs.")           \
    X(THIN, "material.transmission.thin", SEVERITY_INFO, "material", "Give it a thickness to make it a solid.")        \
    X(DARK, "lighting.no_effective_source", SEVERITY_ERROR, "lighting", "Turn on the sun or the sky, or add a light.") \
    X(HDRI, "lighting.hdri.unavailable", SEVERITY_WARNING, "lighting", "Load one with set_environment.")               \
    X(RESTIR, "backend.rtxdi.fallback", SEVERITY_INFO, "backend", "Choose an interactive profile, with ReSTIR on.")    \
    X(DENOISER, "backend.nrd.fallback", SEVERITY_INFO, "backend", "Choose a denoiser that suits the profile.")         \
    X(DLSS, "backend.dlss.fallback", SEVERITY_INFO, "backend", "Choose a denoiser that works with these settings.")

#define X(constant, ...) FINDING_##constant,
typedef enum { FINDINGS(X) FINDING_COUNT } Finding;
#undef X

static const struct {
    const char *code;
    Severity severity;
    const char *entity, *suggestion;
} findings[] = {
#define X(constant, ...) {__VA_ARGS__},
    FINDINGS(X)
#undef X
};

typedef struct {
    const Document *document;
    const Scene *scene;
    json_t *issues; /* NULL once memory has run out */
    int by_finding[FINDING_COUNT], by_severity[COUNT_OF(severity_names)];
    json_int_t degenerate_triangles, texture_references;
    bool has_emitter;
} Audit;

PRINTF_LIKE(4) static void report(Audit *audit, Finding finding, size_t index, const char *format, ...) {
    audit->by_severity[findings[finding].severity]++;
    if (++audit->by_finding[finding] > ISSUES_OF_A_CODE) return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *code = findings[finding].code;
    audit->issues = json_plus(audit->issues,
                              json_pack("{s:s, s:s, s:s%, s:{s:s, s:I}, s:o, s:s}", "code", code, "severity",
                                        severity_names[findings[finding].severity], "category", code,
                                        strcspn(code, "."), "entity", "type", findings[finding].entity, "index", index,
                                        "message", json_text(message), "suggestion", findings[finding].suggestion));
}

static void audit_geometry(Audit *audit) {
    if (!audit->document->asset->instanced_triangle_count)
        report(audit, FINDING_EMPTY, 0, "The scene has no triangles.");
    for (size_t i = 0; i < audit->scene->meshes.count; i++) {
        const Mesh *mesh = &audit->scene->meshes.at[i];
        u32 count = 0;
        /* Whoever has the viewport may be posing a mesh that deforms. */
        for (u32 t = 0; !mesh->deforms && t < mesh->triangle_count; t++) {
            const uint32_t *corners = mesh->triangles[t];
            vec3 first = vec3_load(mesh->positions[corners[0]]);
            vec3 second = vec3_load(mesh->positions[corners[1]]) - first,
                 third = vec3_load(mesh->positions[corners[2]]) - first;
            vec3 forward = second.yzx * third.zxy,
                 backward = second.zxy * third.yzx; /* the halves of a cross product */
            count += forward.x == backward.x && forward.y == backward.y && forward.z == backward.z;
        }
        audit->degenerate_triangles += count;
        if (count)
            report(audit, FINDING_DEGENERATE, i, "Mesh \"%s\" has %u triangles with no area.",
                   mesh->name ? mesh->name : "", count);
    }
}

/* `lacking_uvs` has a bit for each UV set that one of its meshes lacks. */
static void audit_material(Audit *audit, u32 index, u32 lacking_uvs, json_t *names) {
    if (audit->document->asset->material_uses[index].is_gap) return;
    bool used = audit->document->asset->material_uses[index].is_used;
    const SceneMaterial *material = document_material(audit->document, index);
    const char *name = material->name ? material->name : "";
    if (!used) report(audit, FINDING_UNUSED, index, "Nothing has material \"%s\".", name);
    if (*name && json_object_get(names, name))
        report(audit, FINDING_DUPLICATE, index, "An earlier material is also called \"%s\".", name);
    if (json_object_set_new_nocheck(names, name, json_true())) audit->issues = json_plus(audit->issues, NULL);
    audit->has_emitter |= used && material_emits(material);
    if (used && material->transmission > 0 && material->dispersion > 0 && material->thickness == 0)
        report(audit, FINDING_THIN, index,
               "\"%s\" is a thin sheet, which does not bend light, so it shows no dispersion.", name);
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        const SceneImage *image = document_image(audit->document, material->textures[slot].image);
        audit->texture_references += image != NULL;
        if (image && !image->image.pixels)
            report(audit, FINDING_TEXTURE, index, "\"%s\" has no %s image: %s", name, slot_choices[slot].name,
                   image->failure ? image->failure : image->path);
        if (image && material->triplanar_size == 0 && (lacking_uvs >> material->textures[slot].uv_set & 1))
            report(audit, FINDING_UVS, index, "\"%s\" is on a mesh with no UVs for its %s image.", name,
                   slot_choices[slot].name);
    }
}

static void audit_materials(Audit *audit) {
    const Scene *scene = audit->scene;
    uint8_t *lacking_uvs;
    if (!ALLOCATE(lacking_uvs, scene->materials.count + 1, &(Error){})) {
        audit->issues = json_plus(audit->issues, NULL);
        return;
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Mesh *mesh = &scene->meshes.at[scene->instances.at[i].mesh];
        for (size_t part = 0; !scene->instances.at[i].hidden && part < mesh->parts.count; part++)
            lacking_uvs[mesh->parts.at[part].material] |= (mesh->uvs[0] ? 0 : 1) | (mesh->uvs[1] ? 0 : 2);
    }
    json_t *names = json_object();
    for (u32 i = 0; i < scene->materials.count; i++) audit_material(audit, i, lacking_uvs[i], names);
    free(lacking_uvs);
    json_decref(names);
}

static void audit_lighting(Audit *audit) {
    const Document *document = audit->document;
    const LightingSettings *lighting = &document->settings.lighting;
    bool environment = lighting->environment_enabled && document_has_environment(document);
    if (lighting->environment_enabled && !environment)
        report(audit, FINDING_HDRI, 0, "The environment is on, but there is no image for it.");
    bool lit =
        lighting->intensity > 0 ||
        (environment ? lighting->environment_intensity > 0 : lighting->sky_enabled && lighting->sky_intensity > 0) ||
        (audit->has_emitter && lighting->emissive_intensity > 0) ||
        (lighting->procedural_area_lights && lighting->area_light_intensity > 0);
    for (u32 i = 0, count = document_light_count(document); !lit && i < count; i++) {
        SceneLight light;
        lit = document_light_at(document, i, &light) != NONE &&
              light.intensity * max_component(vec3_load(light.color)) > 0;
    }
    if (!lit) report(audit, FINDING_DARK, 0, "Nothing lights the scene.");
}

static void audit_reports(Audit *audit, Session *session, const SessionStatus *status) {
    for (size_t i = 0; i < audit->scene->extensions_unsupported.count; i++)
        report(audit, FINDING_EXTENSION, i, "%s is not supported, and was ignored.",
               audit->scene->extensions_unsupported.at[i]);
    Warnings warnings = {};
    session_warnings(session, &warnings);
    for (size_t i = 0; i < warnings.count; i++) report(audit, FINDING_IMPORT, i, "%s", warnings.at[i]);
    warnings_free(&warnings);
    const RenderStats *effective = &status->stats;
    bool dlss = audit->document->settings.denoise.backend == DENOISER_DLSS_RR;
    if (effective->mode_fallback) report(audit, FINDING_RESTIR, 0, "%s", effective->mode_fallback);
    if (effective->denoiser_fallback)
        report(audit, dlss ? FINDING_DLSS : FINDING_DENOISER, 0, "%s", effective->denoiser_fallback);
}

static json_t *summarize(const Audit *audit, const SessionStatus *status) {
    const Scene *scene = audit->scene;
    const SceneAsset *asset = audit->document->asset;
    uint64_t revision = hash_bytes(asset->fingerprint, &audit->document->revision, sizeof(uint64_t));
    json_t *counts = json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:i, s:I, s:n}", "vertices", asset->vertex_count,
                               "triangles", asset->instanced_triangle_count, "meshes", scene->meshes.count, "instances",
                               scene->instances.count, "materials", scene->materials.count, "textureReferences",
                               audit->texture_references, "analyticLights", document_light_count(audit->document),
                               "degenerateTriangles", audit->degenerate_triangles, "materialFeatureMask");
    json_t *gltf = json_pack(
        "{s:o, s:o, s:o}", "extensionsUsed", json_texts(scene->extensions_used.at, scene->extensions_used.count),
        "extensionsRequired", json_texts(scene->extensions_required.at, scene->extensions_required.count),
        "unsupportedExtensions", json_texts(scene->extensions_unsupported.at, scene->extensions_unsupported.count));
    return json_pack("{s:o, s:{s:i, s:i, s:i}, s:o, s:o, s:o, s:O}", "revisionFingerprint", json_hex(revision),
                     "counts", "error", audit->by_severity[SEVERITY_ERROR], "warning",
                     audit->by_severity[SEVERITY_WARNING], "info", audit->by_severity[SEVERITY_INFO], "scene", counts,
                     "gltf", gltf, "textureResidency", texture_residency_json(status), "issues", audit->issues);
}

static json_t *audit_scene(Call *call, Error *error) {
    SessionStatus status;
    session_catch_up(call->session);
    session_status(call->session, &status);
    Audit audit = {.document = &status.document, .scene = status.document.asset->scene, .issues = json_array()};
    audit_geometry(&audit);
    audit_materials(&audit);
    audit_lighting(&audit);
    audit_reports(&audit, call->session, &status);
    json_t *result = json_checked(summarize(&audit, &status), error);
    json_decref(audit.issues);
    session_status_free(&status);
    return result;
}

const Action audit_actions[] = {
    {"audit_scene",
     "Looks for faults in geometry, materials, textures, lighting and back ends. Lists at most 32 of a kind.",
     .run = audit_scene, .read_only = true},
    {},
};
