/* Cube maps on the host: faces of linear RGB, in the order +X, -X, +Y, -Y, +Z, -Z. */
#pragma once

#include <unlost/image.h>

/* What a white matte surface gives back, as spherical harmonics up to the second band. */
typedef struct ul_harmonics {
    float terms[9][4];
} ul_harmonics;

void ul_face_from_panorama(float *face, uint32_t index, uint32_t size, const float *panorama,
                           uint32_t width, uint32_t height);
void ul_face_from_rgbd(float *face, const unlost_image *image);
void ul_harmonics_add_face(ul_harmonics *harmonics, const float *face, uint32_t index,
                           uint32_t size);
/* Nine terms overshoot beside a small bright lamp, which would leave black patches. */
void ul_harmonics_soften(ul_harmonics *harmonics);
