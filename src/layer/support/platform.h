/* What the layer's surroundings allow: a process (posix/) or a page (web/). */
#pragma once

#ifdef __EMSCRIPTEN__
#define UL_MAY_BLOCK 0   /* Whether a call may wait. If not, the event loop pumps every device. */
#define UL_HAS_THREADS 0 /* Whether the layer can start threads of its own. */
#define UL_HAS_PAGES 0   /* Whether pages.h gives any. */
#else
#define UL_MAY_BLOCK 1
#define UL_HAS_THREADS 1
#define UL_HAS_PAGES 1
#endif
