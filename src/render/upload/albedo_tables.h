#ifndef RENDER_UPLOAD_ALBEDO_TABLES_H
#define RENDER_UPLOAD_ALBEDO_TABLES_H

#include "kernel/optics/albedo_layout.h"

/* The vec4 entries that tools/make_albedo_tables.c makes. */
extern const unsigned char albedo_table_bytes[ALBEDO_ENTRY_COUNT * sizeof(vec4)];

#endif
