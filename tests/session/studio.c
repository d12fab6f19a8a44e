#include "session/studio.h"

#include "base/memory.h"
#include "image/image.h"

#include <stdio.h>
#include <string.h>

static const float buffer[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0, /* positions */
                               0,  1,  1, 1, 1,  0, 0, 1, 1, 0,  0,  0,                    /* texture coordinates */
                               0,  1,                                                      /* times */
                               0,  1,  0, 4, 1,  0};

static const char gltf[] =
    "{'asset':{'version':'2.0'},'extensionsUsed':['KHR_lights_punctual','KHR_materials_variants'],"
    "'scene':0,'scenes':[{'nodes':[0,1,2,3]}],'buffers':[{'uri':'studio.bin','byteLength':152}],"
    "'bufferViews':[{'buffer':0,'byteLength':152}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'count':6,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':72,'componentType':5126,'count':6,'type':'VEC2'},"
    "{'bufferView':0,'byteOffset':120,'componentType':5126,'count':2,'type':'SCALAR'},"
    "{'bufferView':0,'byteOffset':128,'componentType':5126,'count':2,'type':'VEC3'}],"
    "'materials':[{'name':'Paint','pbrMetallicRoughness':{'baseColorFactor':[0.8,0.5,0.2,1],'metallicFactor':0}},"
    "{'name':'Stone','pbrMetallicRoughness':{'baseColorFactor':[0.4,0.4,0.4,1],'metallicFactor':0}},"
    "{'name':'Ink','pbrMetallicRoughness':{'baseColorFactor':[0,0,1,1],'metallicFactor':0}}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0,"
    "'extensions':{'KHR_materials_variants':{'mappings':[{'material':2,'variants':[0]}]}}}]},"
    "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':1}]}],"
    "'nodes':[{'name':'Panel','mesh':0,'translation':[0,1,0]},"
    "{'name':'Floor','mesh':1,'rotation':[-0.70710678,0,0,0.70710678],'scale':[5,5,5]},"
    "{'name':'Front','camera':0,'translation':[0,1,4]},"
    "{'name':'Lamp','translation':[0,1,2],'extensions':{'KHR_lights_punctual':{'light':0}}}],"
    "'cameras':[{'name':'Front','type':'perspective','perspective':{'yfov':1}}],"
    "'animations':[{'name':'Slide','channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}],"
    "'samplers':[{'input':2,'output':3}]}],"
    "'extensions':{'KHR_materials_variants':{'variants':[{'name':'Blue'}]},"
    "'KHR_lights_punctual':{'lights':[{'name':'Lamp','type':'point','intensity':10}]}}}";

json_t *parse_loosely(const char *format, ...) {
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *letter = text; *letter; letter++)
        if (*letter == '\'') *letter = '"';
    json_error_t fault;
    json_t *value = json_loads(text, JSON_DECODE_ANY, &fault);
    if (value) return value;
    fprintf(stderr, "%s: %s\n", text, fault.text);
    abort();
}

bool studio_write(const char *folder, Error *error) {
    json_t *scene = parse_loosely("%s", gltf);
    char *text = json_print(scene, false, error), path[4096], draft[4096];
    const char *keys = "{\"keyframes\": [{\"frame\": 0, \"position\": [0, 1, -4], \"yaw\": 0, \"pitch\": 0}]}";
    const struct {
        const char *name;
        const void *data;
        size_t size; /* 0 for an Image */
    } files[] = {
        {"studio.gltf", text, text ? strlen(text) : 0},
        {"studio.bin", buffer, sizeof buffer},
        {"path.json", keys, strlen(keys)},
        {"green.png", &(Image){1, 1, PIXEL_RGBA8, 1, (uint8_t[]){0, 255, 0, 255}}, 0},
        {"clear.png", &(Image){1, 1, PIXEL_RGBA8, 1, (uint8_t[]){255, 255, 255, 0}}, 0},
        {"sky.pfm", &(Image){2, 1, PIXEL_RGBA32F, 1, (vec4[]){vec4(2), vec4(2)}}, 0},
    };
    bool ok = text && folder_create(folder, error);
    for (size_t i = 0; ok && i < COUNT_OF(files); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, files[i].name);
        snprintf(draft, sizeof draft, "%s/new-%s", folder, files[i].name); /* a session may have the file open */
        ok = (files[i].size ? file_write(draft, files[i].data, files[i].size, error)
                            : image_write(draft, files[i].data, error)) &&
             (rename(draft, path) == 0 || fail_with_errno("write", path, error));
    }
    free(text);
    json_decref(scene);
    return ok;
}
