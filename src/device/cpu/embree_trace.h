/* Traces rays through Embree's own scenes, as kernel/device.h says. */
#ifndef DEVICE_CPU_EMBREE_TRACE_H
#define DEVICE_CPU_EMBREE_TRACE_H

#include "kernel/geometry/ray.h"

enum { PACKET_SIZE = 16 };

Hit embree_closest(Ray ray);
u32 embree_shadow(Ray ray);
void embree_closest_packet(const Ray *rays, u32 ray_count, bool are_coherent, Hit *hits);
void embree_shadow_packet(const Ray *rays, u32 ray_count, u32 *answers);

#endif
