#include "scene/environment/cube.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "scene/formats/half.h"

#define PI ((float)M_PI)
#define DARKEST_SHARE 0.06f

/* Gives the unit direction through a point of a face, and returns the solid angle of a texel. */
static float direction_at(uint32_t face, uint32_t size, float x, float y, float direction[3])
{
    const float u = 2 * x / (float)size - 1, v = 2 * y / (float)size - 1;
    const float points[6][3] = {{1, -v, -u}, {-1, -v, u}, {u, 1, v},
                                {u, -1, -v}, {u, -v, 1},  {-u, -v, -1}};
    const float scale = 1 / sqrtf(1 + u * u + v * v);
    for (int i = 0; i < 3; i++)
        direction[i] = points[face][i] * scale;
    return 4 * scale * scale * scale / (float)(size * size);
}

static void add_sample(float out[3], float weight, const float *panorama, uint32_t width,
                       uint32_t height, const float direction[3])
{
    const float x = (atan2f(direction[0], -direction[2]) / (2 * PI) + 1.5f) * (float)width - 0.5f;
    const float y = acosf(fmaxf(fminf(direction[1], 1), -1)) / PI * (float)height - 0.5f;
    const float left = floorf(x), top = floorf(y);
    for (uint32_t down = 0; down < 2; down++) {
        const size_t row = (size_t)fminf(fmaxf(top + (float)down, 0), (float)height - 1);
        for (uint32_t right = 0; right < 2; right++) {
            const float *pixel = panorama + (row * width + ((uint32_t)left + right) % width) * 3;
            const float share = (right ? x - left : 1 - x + left) * (down ? y - top : 1 - y + top);
            for (int c = 0; c < 3; c++)
                out[c] += weight * share * ul_clamp_radiance(pixel[c]);
        }
    }
}

void ul_face_from_panorama(float *face, uint32_t index, uint32_t size, const float *panorama,
                           uint32_t width, uint32_t height)
{
    /* Enough samples a side that none of a larger panorama, such as its sun, is missed. */
    const uint32_t side = (width + 4 * size - 1) / (4 * size);
    for (uint32_t y = 0; y < size; y++) {
        for (uint32_t x = 0; x < size; x++, face += 3) {
            face[0] = face[1] = face[2] = 0;
            for (uint32_t i = 0; i < side * side; i++) {
                const uint32_t column = i % side, row = i / side;
                float direction[3];
                direction_at(index, size, (float)x + ((float)column + 0.5f) / (float)side,
                             (float)y + ((float)row + 0.5f) / (float)side, direction);
                add_sample(face, 1 / (float)(side * side), panorama, width, height, direction);
            }
        }
    }
}

void ul_face_from_rgbd(float *face, const unlost_image *image)
{
    float linear[256];
    for (int i = 0; i < 256; i++)
        linear[i] = powf((float)i / 255, 2.2f);
    for (size_t y = image->height; y--;) {
        const uint8_t *rgbd = image->pixels + y * image->width * 4;
        for (size_t x = 0; x < image->width; x++, rgbd += 4)
            for (int c = 0; c < 3; c++)
                *face++ = linear[rgbd[c]] * 255 / fmaxf(rgbd[3], 1);
    }
}

static void basis_at(const float direction[3], float basis[9])
{
    const float x = direction[0], y = direction[1], z = direction[2];
    basis[0] = 0.282095f;
    basis[1] = 0.488603f * y;
    basis[2] = 0.488603f * z;
    basis[3] = 0.488603f * x;
    basis[4] = 1.092548f * x * y;
    basis[5] = 1.092548f * y * z;
    basis[6] = 0.315392f * (3 * z * z - 1);
    basis[7] = 1.092548f * x * z;
    basis[8] = 0.546274f * (x * x - y * y);
}

void ul_harmonics_add_face(ul_harmonics *harmonics, const float *face, uint32_t index,
                           uint32_t size)
{
    /* The cosine lobe's share of each band (Ramamoorthi and Hanrahan), over pi. */
    static const float lobe[9] = {1, 2.f / 3, 2.f / 3, 2.f / 3, 0.25f, 0.25f, 0.25f, 0.25f, 0.25f};

    double sums[9][3] = {0}, covered = 0;
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++, face += 3) {
            float d[3], basis[9];
            const float angle = direction_at(index, size, (float)column + .5f, (float)row + .5f, d);
            basis_at(d, basis);
            covered += angle;
            for (int term = 0; term < 9; term++)
                for (int c = 0; c < 3; c++)
                    sums[term][c] += face[c] * basis[term] * angle;
        }
    }
    for (int term = 0; term < 9; term++)
        for (int c = 0; c < 3; c++)
            harmonics->terms[term][c] += (float)(sums[term][c] / covered) * lobe[term] * 4 * PI / 6;
}

/* Whether the light, all colours together, anywhere falls below a small share of its mean. */
static bool dips(const ul_harmonics *harmonics)
{
    enum {
        SIZE = 8
    };
    for (uint32_t i = 0; i < 6 * SIZE * SIZE; i++) {
        const uint32_t face = i / (SIZE * SIZE), row = i / SIZE % SIZE, column = i % SIZE;
        float direction[3], basis[9], sum = 0;
        direction_at(face, SIZE, (float)column + 0.5f, (float)row + 0.5f, direction);
        basis_at(direction, basis);
        basis[0] *= 1 - DARKEST_SHARE;
        for (int term = 0; term < 9; term++)
            for (int c = 0; c < 3; c++)
                sum += harmonics->terms[term][c] * basis[term];
        if (sum < 0)
            return true;
    }
    return false;
}

void ul_harmonics_soften(ul_harmonics *harmonics)
{
    /* Each step is a slight Gaussian blur, which dims band l in proportion to l(l + 1). */
    for (int step = 0; step < 100 && dips(harmonics); step++)
        for (int term = 1; term < 9; term++)
            for (int c = 0; c < 3; c++)
                harmonics->terms[term][c] *= term < 4 ? 0.99f : 0.97f;
}
