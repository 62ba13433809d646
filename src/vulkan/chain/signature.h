/* Lets a list of calls give only the types of each one's parameters. UL_VK_PARAMETERS(A, B)
 * declares them as `a` and `b`, and UL_VK_ARGUMENTS(A, B) passes them on. */
#pragma once

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
/* clang-format off */
#define UL_VK_1(M, A) M(A, a)
#define UL_VK_2(M, A, B) UL_VK_1(M, A), M(B, b)
#define UL_VK_3(M, A, B, C) UL_VK_2(M, A, B), M(C, c)
#define UL_VK_4(M, A, B, C, D) UL_VK_3(M, A, B, C), M(D, d)
#define UL_VK_5(M, A, B, C, D, E) UL_VK_4(M, A, B, C, D), M(E, e)
#define UL_VK_6(M, A, B, C, D, E, F) UL_VK_5(M, A, B, C, D, E), M(F, f)
#define UL_VK_7(M, A, B, C, D, E, F, G) UL_VK_6(M, A, B, C, D, E, F), M(G, g)
#define UL_VK_8(M, A, B, C, D, E, F, G, H) UL_VK_7(M, A, B, C, D, E, F, G), M(H, h)
#define UL_VK_10(M, A, B, C, D, E, F, G, H, I, J) UL_VK_8(M, A, B, C, D, E, F, G, H), M(I, i), M(J, j)

#define UL_VK_PICK(A, B, C, D, E, F, G, H, I, J, picked, ...) picked
#define UL_VK_EACH(M, ...)                                                                         \
    UL_VK_PICK(__VA_ARGS__, UL_VK_10, , UL_VK_8, UL_VK_7, UL_VK_6, UL_VK_5, UL_VK_4, UL_VK_3,      \
               UL_VK_2, UL_VK_1, )(M, __VA_ARGS__)
/* clang-format on */

#define UL_VK_DECLARE(Type, name) Type name
#define UL_VK_PASS(Type, name) name
#define UL_VK_PARAMETERS(...) UL_VK_EACH(UL_VK_DECLARE, __VA_ARGS__)
#define UL_VK_ARGUMENTS(...) UL_VK_EACH(UL_VK_PASS, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */
