/* From OpenColorIO's steps to those of kernel/film/color_program.h. */
#ifndef COLOR_PROGRAM_H
#define COLOR_PROGRAM_H

#include "base/memory.h"
#include "color/config.h"
#include "kernel/film/color_program.h"

/* Zero does nothing. Released with program_free. */
typedef struct {
    ARRAY(ColorStep) steps;
    ARRAY(vec4) table;
} HostProgram;

bool program_append(HostProgram *program, const OcioModule *module, const OcioSteps *steps, Error *error);
void program_free(HostProgram *program);

static inline ColorProgram program_on_host(const HostProgram *program) {
    return (ColorProgram){{program->steps.at}, {program->table.at}, u32(program->steps.count)};
}

#endif
