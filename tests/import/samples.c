#include "samples.h"

#include "base/memory.h"
#include "image/image.h"
#include "math/lang.h"

#include <libdeflate.h>
#include <meshoptimizer.h>
#include <string.h>

/* The views of the glTF sample lie at these offsets. */
typedef struct {
    float positions[4][3]; /* 0 */
    float normals[4][3];   /* 48 */
    uint16_t uvs[4][2];    /* 96 */
    uint8_t indices[8];    /* 112 */
    uint8_t joints[4][4];  /* 120 */
    uint8_t weights[4][4]; /* 136 */
    float times[2];        /* 152 */
    float rotations[2][4]; /* 160 */
    float spline[6][3];    /* 192 */
    uint8_t packed[512];   /* 264: the positions again, as meshopt packs them */
} Buffer;

/* Apostrophes stand for quotes. The first hole takes the buffer's URI, and the second the length of the packed view. */
static const char gltf[] =
    "{'asset':{'version':'2.0'},'extensionsUsed':['KHR_lights_punctual','VENDOR_unknown'],"
    "'extensionsRequired':['EXT_meshopt_compression'],'scene':0,'scenes':[{'nodes':[0,2,3,4,5,6]}],"
    "'buffers':[{%s'byteLength':776}],"
    "'bufferViews':[{'buffer':0,'byteLength':264},{'buffer':0,'byteLength':48,'extensions':{'EXT_meshopt_compression':"
    "{'buffer':0,'byteOffset':264,'byteLength':%zu,'byteStride':12,'count':4,'mode':'ATTRIBUTES','filter':'NONE'}}}],"
    "'accessors':[{'bufferView':1,'componentType':5126,'count':4,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':48,'componentType':5126,'count':4,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':96,'componentType':5123,'normalized':true,'count':4,'type':'VEC2'},"
    "{'bufferView':0,'byteOffset':112,'componentType':5121,'count':6,'type':'SCALAR'},"
    "{'bufferView':0,'byteOffset':120,'componentType':5121,'count':4,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':136,'componentType':5121,'normalized':true,'count':4,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':152,'componentType':5126,'count':2,'type':'SCALAR'},"
    "{'bufferView':0,'byteOffset':160,'componentType':5126,'count':2,'type':'VEC4'},"
    "{'bufferView':0,'byteOffset':192,'componentType':5126,'count':6,'type':'VEC3'},"
    "{'componentType':5126,'count':4,'type':'VEC3','sparse':{'count':1,'indices':{'bufferView':0,'byteOffset':113,"
    "'componentType':5121},'values':{'bufferView':0,'byteOffset':48}}}],"
    "'images':[{'uri':'Colour%%2Epng'},{'uri':'data:image/png;base64,AAAA'}],"
    "'samplers':[{'magFilter':9728,'wrapS':33071,'wrapT':33648}],'textures':[{'source':0,'sampler':0},{'source':1}],"
    "'materials':[{'name':'Paint','alphaMode':'MASK','normalTexture':{'index':0,'scale':0.5},'emissiveFactor':[1,0,0],"
    "'pbrMetallicRoughness':{'roughnessFactor':0.25,'baseColorTexture':{'index':0,'extensions':{'KHR_texture_transform'"
    ":"
    "{'offset':[0.5,0],'rotation':1,'texCoord':1}}}},'occlusionTexture':{'index':1},"
    "'extensions':{'KHR_materials_volume':{'thicknessFactor':1},'KHR_materials_emissive_strength':{'emissiveStrength':"
    "4}}},"
    "{'extensions':{'KHR_materials_pbrSpecularGlossiness':{'glossinessFactor':0.5,'specularFactor':[0.08,0.08,0.08],"
    "'specularGlossinessTexture':{'index':0}}}}],"
    "'meshes':[{'name':'Quad','primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},'indices':3,'"
    "material':0,"
    "'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}},"
    "{'attributes':{'POSITION':0,'NORMAL':1,'COLOR_0':1},'mode':5},{'attributes':{'POSITION':0},'mode':1}]},"
    "{'weights':[0.5],'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':4,'WEIGHTS_0':5},'indices':3,"
    "'targets':[{'POSITION':9}]}]}],"
    "'nodes':[{'translation':[0,0,5],'children':[1]},{'mesh':0,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,1,0,1,1]},"
    "{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}},"
    "{'mesh':1,'skin':0,'translation':[100,0,0]},{'name':'Joint'},{'name':'Eye','camera':0,'translation':[0,0,3]},"
    "{'rotation':[-0.70710678,0,0,0.70710678],'extensions':{'KHR_lights_punctual':{'light':0}}}],"
    "'skins':[{'joints':[4]}],'cameras':[{'type':'perspective','perspective':{'yfov':1.57079633}}],"
    "'animations':[{'name':'Turn','channels':[{'sampler':0,'target':{'node':4,'path':'rotation'}},"
    "{'sampler':1,'target':{'node':3,'path':'weights'}}],'samplers':[{'input':6,'output':7},"
    "{'input':6,'output':6,'interpolation':'STEP'}]},{'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}"
    "}],"
    "'samplers':[{'input':6,'output':8,'interpolation':'CUBICSPLINE'}]}],"
    "'extensions':{'KHR_materials_variants':{'variants':[{'name':'Glossy'}]},'KHR_lights_punctual':{'lights':["
    "{'type':'spot','intensity':10870,'range':9,'spot':{'outerConeAngle':0.5}}]}}}";

static const struct {
    const char *name, *text;
} texts[] = {
    {"sample.pbrt",
     "LookAt 0 1 -5 0 1 0 0 1 0 # the eye\n"
     "MediumInterface '' 'fog' Camera 'perspective' 'float fov' 90 'float lensradius' [0.1]\n"
     "Film 'rgb' 'integer xresolution' 100 'integer yresolution' 200 Integrator 'volpath' 'integer maxdepth' 7\n"
     "Sampler 'sobol' Option 'bool disablepixeljitter' true ColorSpace 'srgb' TransformTimes 0 1\n"
     "WorldBegin MakeNamedMedium 'fog' 'string type' 'homogeneous' 'rgb sigma_s' [1 2 3] 'float scale' 2 'float g' "
     "0.5\n"
     "Texture 'map' 'spectrum' 'imagemap' 'string filename' 'colour.png' 'float vscale' 2 'string wrap' 'clamp'\n"
     "Texture 'grey' 'float' 'imagemap' 'string filename' 'colour.png' 'bool invert' true 'string encoding' 'gamma 2'\n"
     "Texture 'half' 'spectrum' 'scale' 'texture tex' 'map' 'float scale' 0.5\n"
     "Texture 'squares' 'spectrum' 'checkerboard' 'rgb tex1' [1 0 0] 'float uscale' 4\n"
     "Texture 'both' 'spectrum' 'mix' 'texture tex1' 'half' 'texture tex2' 'squares' 'texture amount' 'grey'\n"
     "MakeNamedMaterial 'a' 'string type' 'coateddiffuse' 'texture reflectance' 'both' 'texture roughness' 'grey'\n"
     "  'string normalmap' 'colour.png'\n"
     "MakeNamedMaterial 'b' 'string type' 'coatedconductor' 'spectrum conductor.eta' 'metal-Au-eta'\n"
     "  'spectrum conductor.k' [400 1 700 3] 'float conductor.uroughness' 0.1 'texture displacement' 'grey'\n"
     "Material 'mix' 'string materials' ['a' 'b'] 'float amount' 0.3\n"
     "LightSource 'infinite' 'string filename' 'sky.pfm' 'float illuminance' 2\n"
     "LightSource 'spot' 'blackbody I' 3000 'point3 from' [0 4 0] 'float power' 9\n"
     "LightSource 'distant' 'spectrum L' 'ramp.spd'\n"
     "AttributeBegin Attribute 'shape' 'float radius' 2 AreaLightSource 'diffuse' 'rgb L' [1 2 3] 'float power' 5\n"
     "  Translate 0 5 0 Shape 'sphere' ReverseOrientation Shape 'disk' 'float innerradius' 1 AttributeEnd\n"
     "ObjectBegin 'thing' Material 'dielectric' 'spectrum eta' 'glass-BK7' Rotate 30 0 1 0\n"
     "  Shape 'plymesh' 'string filename' 'text.ply' Shape 'plymesh' 'string filename' 'binary.ply.gz' ObjectEnd\n"
     "CoordinateSystem 'here' Scale 1 -1 1 ObjectInstance 'thing' CoordSysTransform 'camera' Import 'more.pbrt'\n"
     "ConcatTransform [1 0 0 0 0 1 0 0 0 0 1 0 0 0 3 1] ActiveTransform StartTime NamedMaterial 'a'\n"
     "Shape 'trianglemesh' 'point3 P' [0 0 0 1 0 0 0 1 0] 'normal N' [0 0 -1 0 0 -1 0 0 -1] 'point2 uv' [0 0 1 0 0 1]\n"
     "  'integer indices' [0 1 2] 'texture alpha' 'grey'\n"},
    {"more.pbrt", "Material 'diffusetransmission' Shape 'cylinder' 'float phimax' 90\n"
                  "Shape 'bilinearmesh' 'point3 P' [0 0 0 1 0 0 0 1 0 1 1 1]\n"},
    {"ramp.spd", "400 1\n700 2\n"},
    {"text.ply",
     "ply\nformat ascii 1.0\ncomment a square\nelement vertex 4\nproperty float x\nproperty float y\n"
     "property float z\nproperty float u\nproperty float v\nelement face 1\n"
     "property list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1.5 0 0 1 0\n1.5 1 0 1 1\n0 1 0 0 1\n4 0 1 2 3\n"},
    {"sample.obj", "mtllib sample.mtl\nv 0 0 1\nv 1.5 0 1\nv 0 1 1\nvt 0 0\nvt 1 0\nvt 0 0.75\nvn 0 0 1\nusemtl Paint\n"
                   "f 1/1/1 2/2/1 3/3/1\n"},
    {"sample.mtl", "newmtl Paint\nKd 0.5 0.25 0.125\nNs 250\nmap_Kd C:\\Users\\Zoë\\My Maps\\COLOUR.PNG  \n"},
};

/* A size of 0 means that `data` is an Image. */
static bool write_in(const char *folder, const char *name, const void *data, size_t size, Error *error) {
    char *path = text_format(error, "%s/%s", folder, name);
    bool ok = path && (size ? file_write(path, data, size, error) : image_write(path, data, error));
    free(path);
    return ok;
}

char *with_quotes(char *text) {
    for (char *letter = text; letter && *letter; letter++)
        if (*letter == '\'') *letter = '"';
    return text;
}

static bool write_text(const char *folder, const char *name, char *text, Error *error) {
    bool ok = text && write_in(folder, name, with_quotes(text), strlen(text), error);
    free(text);
    return ok;
}

static bool write_glb(const char *folder, const Buffer *buffer, size_t packed_size, Error *error) {
    char *text = with_quotes(text_format(error, gltf, "", packed_size)), file[8192];
    if (!text) return false;
    uint32_t length = (uint32_t)(strlen(text) + 3) & ~3u, size = 28 + length + sizeof *buffer;
    memset(file, ' ', sizeof file);
    memcpy(file, (uint32_t[]){0x46546c67, 2, size, length, 0x4e4f534a}, 20);
    for (size_t i = 0; text[i]; i++) file[20 + i] = text[i];
    memcpy(file + 20 + length, (uint32_t[]){sizeof *buffer, 0x004e4942}, 8);
    memcpy(file + 28 + length, buffer, sizeof *buffer);
    free(text);
    return write_in(folder, "sample.glb", file, size, error);
}

static bool write_gltf(const char *folder, Error *error) {
    Buffer buffer = {
        .positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}},
        .normals = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
        .uvs = {{0, 65535}, {65535, 65535}, {0, 0}, {65535, 0}},
        .indices = {0, 1, 2, 2, 1, 3},
        .weights = {{128}, {128}, {128}, {128}},
        .times = {0, 2},
        .rotations = {{0, 0, 0, 1}, {0, -0.70710678f, 0, -0.70710678f}},
        .spline = {{}, {0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 8}, {}},
    };
    size_t packed_size = meshopt_encodeVertexBuffer(buffer.packed, sizeof buffer.packed, buffer.positions, 4, 12);
    return write_in(folder, "data.bin", &buffer, sizeof buffer, error) &&
           write_glb(folder, &buffer, packed_size, error) &&
           write_text(folder, "sample.gltf", text_format(error, gltf, "'uri':'data.bin',", packed_size), error);
}

static bool write_packed_ply(const char *folder, Error *error) {
    static const char ply[] = "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty short x\nproperty char y\n"
                              "property float z\nelement face 1\nproperty list uchar ushort vertex_index\nend_header\n"
                              "\xff\xfe\0\0\0\0\0"
                              "\1\0\0\0\0\0\0"
                              "\0\0\3\x3f\x80\0\0"
                              "\3\0\0\0\1\0\2";
    char packed[512];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    size_t size = libdeflate_gzip_compress(compressor, ply, sizeof ply - 1, packed, sizeof packed);
    libdeflate_free_compressor(compressor);
    return write_in(folder, "binary.ply.gz", packed, size, error);
}

/* The sky is red where x > 0, green where y > 0, and blue where z > 0. */
static bool write_images(const char *folder, Error *error) {
    enum { SIDE = 16 };
    static vec4 sky[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            sky[y][x] = vec4(f32(2 * x >= SIDE), f32(2 * y >= SIDE),
                             f32(abs(2 * x + 1 - SIDE) + abs(2 * y + 1 - SIDE) < SIDE), 1);
    uint8_t colours[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 188, 188, 188, 0};
    return write_in(folder, "sky.pfm", &(Image){SIDE, SIDE, PIXEL_RGBA32F, 1, sky}, 0, error) &&
           write_in(folder, "colour.png", &(Image){2, 2, PIXEL_RGBA8, 1, colours}, 0, error);
}

bool samples_write(const char *folder, Error *error) {
    bool ok = folder_create(folder, error) && write_gltf(folder, error) && write_packed_ply(folder, error) &&
              write_images(folder, error);
    for (size_t i = 0; ok && i < COUNT_OF(texts); i++)
        ok = write_text(folder, texts[i].name, text_copy(texts[i].text, error), error);
    return ok;
}
