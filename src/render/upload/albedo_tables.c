#include "render/upload/albedo_tables.h"

alignas(vec4) const unsigned char albedo_table_bytes[] = {
#embed "albedo_tables.bin"
};
