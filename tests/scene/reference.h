/* The formulas of the glTF specification's Appendix B, seen from +Z. Vectors are of unit length. */
#pragma once

#include <math.h>

static inline double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The cosine between `n` and the half vector. */
static inline double half_cosine(const double n[3], const double l[3])
{
    return (dot(n, l) + n[2]) / sqrt(2 + 2 * l[2]);
}

static inline double schlick(double f0, double cosine)
{
    return f0 + (1 - f0) * pow(1 - cosine, 5);
}

static inline double fresnel(double f0, const double l[3])
{
    return schlick(f0, half_cosine((double[]){0, 0, 1}, l));
}

static inline double specular_brdf(double roughness, const double n[3], const double l[3])
{
    const double a2 = pow(roughness, 4), nl = dot(n, l), nv = n[2], nh = half_cosine(n, l);
    const double d = a2 / (M_PI * pow(nh * nh * (a2 - 1) + 1, 2));
    const double g =
        2 * nl * nv / (nv * sqrt(a2 + (1 - a2) * nl * nl) + nl * sqrt(a2 + (1 - a2) * nv * nv));
    return d * g / (4 * nv * nl);
}

/* The whole BRDF times the cosine. */
static inline double appendix_b(double color, double metallic, double roughness, const double n[3],
                                const double l[3])
{
    const double specular = specular_brdf(roughness, n, l), f = fresnel(0.04, l);
    const double dielectric = (1 - f) * color / M_PI + f * specular;
    return dot(n, l) * ((1 - metallic) * dielectric + metallic * fresnel(color, l) * specular);
}
