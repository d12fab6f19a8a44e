/* The nodes of MaterialX's standard library, and of UsdPreviewSurface's, that come to a formula. Each follows its
 * specification, with its defaults. `texcoord` defaults to the mesh's. */
#include "import/shading/compiler.h"

#include <string.h>

#define COSINE(x) "sin(" x " + 1.5707964)"
/* Defines s and c for TURN, which is clockwise as MaterialX's rotate2d is. */
#define ANGLE(degrees) "a = " degrees " * 0.017453292; s = sin(a); c = " COSINE("a") ";"
#define TURN(p) "(" p " * c + vec3(" p ".y, -" p ".x, 0) * s)"
#define UNIT(x) "min(max(" x ", 0), 1)"
#define LUMA "lumacoeffs = vec3(0.2722287, 0.6740818, 0.0536895);"
#define BLEND(result) "mix = 1; mix(bg, " result ", mix)"
#define PLACE(scale, offset)                                                                                           \
    "p = texcoord - pivot; q = p / " scale "; r = p - " offset ";"                                                     \
    "mix(" TURN("q") " - " offset ", " TURN("r") " / " scale ", operationorder) + pivot"
#define GLTF_PLACE(order)                                                                                              \
    "pivot = vec3(0, 1, 0); scale = 1; operationorder = " order                                                        \
    "; k = 1 / scale; o = offset * vec3(-1, 1, 0);" ANGLE("-rotate") PLACE("k", "o")

typedef struct {
    const char *category, *formula;
} NodeFormula;

static const NodeFormula nodes[] = {
    {"constant", "value"},
    {"dot", "in"},
    {"convert", "in"},
    {"add", "in1 + in2"},
    {"subtract", "in1 - in2"},
    {"multiply", "in2 = 1; in1 * in2"},
    {"divide", "in2 = 1; in1 / in2"},
    {"modulo", "in2 = 1; in1 - in2 * floor(in1 / in2)"},
    {"fract", "in - floor(in)"},
    {"invert", "amount = 1; amount - in"},
    {"absval", "max(in, -in)"},
    {"sign", "(in > 0) - (in < 0)"},
    {"floor", "floor(in)"},
    {"ceil", "-floor(-in)"},
    {"round", "floor(in + 0.5)"},
    {"power", "in2 = 1; pow(in1, in2)"},
    {"safepower", "in2 = 1; ((in1 > 0) - (in1 < 0)) * pow(max(in1, -in1), in2)"},
    {"sqrt", "pow(in, 0.5)"},
    {"ln", "in = 1; log(in)"},
    {"exp", "pow(2.7182817, in)"},
    {"sin", "sin(in)"},
    {"cos", COSINE("in")},
    {"tan", "sin(in) / " COSINE("in")},
    {"min", "min(in1, in2)"},
    {"max", "max(in1, in2)"},
    {"clamp", "high = 1; min(max(in, low), high)"},
    {"dotproduct", "dot(in1, in2)"},
    {"magnitude", "pow(dot(in, in), 0.5)"},
    {"distance", "d = in1 - in2; pow(dot(d, d), 0.5)"},
    {"normalize", "in / pow(dot(in, in), 0.5)"},

    {"remap", "inhigh = 1; outhigh = 1; outlow + (in - inlow) / (inhigh - inlow) * (outhigh - outlow)"},
    {"range", "inhigh = 1; outhigh = 1; gamma = 1; t = (in - inlow) / (inhigh - inlow);"
              "r = outlow + mix(t, ((t > 0) - (t < 0)) * pow(max(t, -t), 1 / gamma), (gamma < 1) + (gamma > 1)) * "
              "(outhigh - outlow);"
              "mix(r, min(max(r, outlow), outhigh), doclamp)"},
    {"smoothstep", "high = 1; t = " UNIT("(in - low) / (high - low)") "; t * t * (3 - 2 * t)"},
    {"contrast", "amount = 1; pivot = 0.5; (in - pivot) * amount + pivot"},
    {"luminance", LUMA "dot(in, lumacoeffs)"},
    {"saturate", LUMA "amount = 1; mix(dot(in, lumacoeffs), in, amount)"},
    {"rgbtohsv", "hsv(in)"},
    {"hsvtorgb", "rgb(in)"},
    {"hsvadjust", "amount = vec3(0, 1, 1); rgb(hsv(in) * vec3(1, amount.y, amount.z) + vec3(amount.x, 0, 0))"},
    {"colorcorrect",
     LUMA "in = 1; saturation = 1; gamma = 1; gain = 1; contrast = 1; contrastpivot = 0.5;"
          "h = mix(in, rgb(hsv(in) + vec3(hue, 0, 0)), (hue < 0) + (hue > 0));"
          "g = pow(mix(dot(h, lumacoeffs), h, saturation), 1 / gamma);"
          "(((g * (1 - lift) + lift) * gain - contrastpivot) * contrast + contrastpivot) * pow(2, exposure)"},

    {"mix", "mix(bg, fg, mix)"},
    {"plus", BLEND("bg + fg")},
    {"minus", BLEND("bg - fg")},
    {"difference", BLEND("max(bg - fg, fg - bg)")},
    {"burn", BLEND("1 - (1 - bg) / fg")},
    {"dodge", BLEND("bg / (1 - fg)")},
    {"screen", BLEND("1 - (1 - fg) * (1 - bg)")},
    {"overlay", BLEND("mix(1 - 2 * (1 - fg) * (1 - bg), 2 * fg * bg, bg < 0.5)")},
    {"inside", "mask = 1; in * mask"},
    {"outside", "in * (1 - mask)"},
    {"ifgreater", "value1 = 1; mix(in2, in1, value1 > value2)"},
    {"ifgreatereq", "value1 = 1; mix(in1, in2, value1 < value2)"},
    {"ifequal", "mix(in1, in2, (value1 < value2) + (value1 > value2))"},
    {"switch",
     "mix(in1, mix(in2, mix(in3, mix(in4, in5, 1 - (which < 4)), 1 - (which < 3)), 1 - (which < 2)), 1 - (which < 1))"},

    {"separate2", "in"},
    {"separate3", "in"},
    {"separate4", "in"},
    {"combine2", "vec3(in1, in2, 0)"},
    {"combine3", "vec3(in1, in2, in3)"},

    {"ramplr", "mix(valuel, valuer, " UNIT("texcoord.x") ")"},
    {"ramptb", "mix(valuet, valueb, " UNIT("texcoord.y") ")"},
    {"ramp4",
     "u = " UNIT("texcoord.x") "; mix(mix(valuetl, valuetr, u), mix(valuebl, valuebr, u), " UNIT("texcoord.y") ")"},
    {"splitlr", "center = 0.5; mix(valuel, valuer, texcoord.x > center)"},
    {"splittb", "center = 0.5; mix(valuet, valueb, texcoord.y > center)"},

    {"rotate2d", ANGLE("amount") TURN("in")},
    {"place2d", "scale = 1;" ANGLE("rotate") PLACE("scale", "offset")},
    {"UsdTransform2d", "scale = 1; p = in * scale;" ANGLE("-rotation") TURN("p") " + translation"},
    {"displacement", "scale = 1; displacement * scale"},
};

static const NodeFormula images[] = {
    {"image", "texcoord"},
    {"tiledimage", "uvtiling = 1; realworldimagesize = 1; realworldtilesize = 1;"
                   "(texcoord * uvtiling - uvoffset) / realworldimagesize * realworldtilesize"},
    {"checkerboard", "uvtiling = 8; texcoord * uvtiling - uvoffset"},
    {"UsdUVTexture", "st = texcoord; st"},
    {"gltf_image", GLTF_PLACE("0")},
    {"gltf_normalmap", GLTF_PLACE("0")},
    {"gltf_colorimage", GLTF_PLACE("1")},
};

static const char *find(const NodeFormula *table, size_t count, const char *category) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i].category, category) == 0) return table[i].formula;
    return NULL;
}

const char *node_definition(const char *category) { return find(nodes, COUNT_OF(nodes), category); }
const char *image_placement(const char *category) { return find(images, COUNT_OF(images), category); }
