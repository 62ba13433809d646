/* The parts of the generator. A function that returns an object returns NULL when the program has
 * no room left to make one; its caller then skips the step. */
#pragma once

#include "model.h"

/* transcript.c: all that the program does and sees, as lines of text. */

__attribute__((format(printf, 2, 3))) void say(program *p, const char *text, ...);
void say_bytes(program *p, const char *what, const void *bytes, size_t size);
void say_error(program *p, const char *how, WGPUErrorType type, WGPUStringView message);
void pop_error_scope(program *p);
/* `rejected` says whether the calls since `watch` raised an error, in a scope or not. */
void watch(program *p);
bool rejected(program *p);

/* objects.c */

/* A zeroed struct of `size` bytes that starts with an object. The program frees it. */
void *new_object(program *p, object_kind kind, size_t size);
void *new_resource(program *p, object_kind kind, size_t size);
/* One that the program still holds, or NULL. */
void *any_object(program *p, object_kind kind);
void release(program *p, void *thing);
/* Releases it now, or leaves it to a later step. */
void let_go(program *p, void *thing);
void release_all(program *p);
/* True, once, if this is the flaw that the step is to have. */
bool take_flaw(program *p, flaw wanted);
/* Adds the use to `scope`, unless the two conflict. */
bool claim(usage_scope *scope, const resource *r, uint32_t cells, bool writes);
bool claim_all(usage_scope *scope, const usage_scope *other);
uint64_t resources_in(const usage_scope *scope);
/* Of a set of resources; invalid ones count too. */
bool any_destroyed(const program *p, uint64_t set);
void release_something(program *p);
void destroy_something(program *p);
void destroy(program *p, resource *r);
void rest_something(program *p);
void query_getters(program *p);

/* resources.c: finds a resource that fits, or makes one. */

typedef struct buffer_wish {
    WGPUBufferUsage usage;
    uint64_t size;   /* At least. */
    bool arguments;  /* Must hold arguments. */
    bool any_bytes;  /* Must not. */
    uint64_t except; /* A set of resources. */
} buffer_wish;

typedef struct texture_wish {
    WGPUTextureUsage usage;
    format_set formats;
    WGPUTextureDimension dimension; /* Zero stands for any, here and below. */
    uint32_t samples;
    uint32_t width, height; /* Of some mip. */
    bool cube, srgb_views;
    uint64_t except;
} texture_wish;

buffer *find_buffer(program *p, buffer_wish wish);
buffer *create_buffer(program *p, buffer_wish wish);
texture *find_texture(program *p, texture_wish wish);
texture *create_texture(program *p, texture_wish wish);
query_set *find_query_set(program *p);
view *find_view(program *p, view_shape shape);
/* The size of a mip, in whole blocks. */
WGPUExtent3D mip_size(const texture *t, uint32_t mip);
/* The first mip of that size, or `t->mips`. */
uint32_t mip_of_size(const texture *t, uint32_t width, uint32_t height);
uint32_t layer_count(const texture *t);
uint32_t cells_of(view_shape shape);

/* transfers.c */

typedef struct span {
    uint64_t offset, size;
} span;

/* A part of `size` bytes, often all of it. */
span choose_span(program *p, uint64_t size, uint32_t alignment);
void fill_for(program *p, const buffer *b, void *bytes, size_t size);
void write_whole_buffer(program *p, buffer *b);
void write_every_mip(program *p, texture *t);
void write_buffer(program *p);
void write_texture(program *p);
void clear_buffer(program *p, recording *r);
void copy_buffer_to_buffer(program *p, recording *r);
void copy_buffer_to_texture(program *p, recording *r);
void copy_texture_to_buffer(program *p, recording *r);
void copy_texture_to_texture(program *p, recording *r);
void resolve_queries(program *p, recording *r);

/* shaders.c and pipelines.c */

/* The caller frees it. */
char *shader_text(const pipeline_shape *shape);
/* Chooses `automatic`, `dynamic` and `vertices` itself. */
pipeline *find_pipeline(program *p, pipeline_shape shape);
extern const WGPUBindGroupLayoutEntry layout_entries[]; /* By binding. */
WGPUTextureFormat colour_format(const target *t, unsigned index);
/* Group 0 or 1 of the pipeline. */
object *layout_for(program *p, const pipeline *pipe, unsigned index);
const char *binding_name(binding b);

/* groups.c */

/* A group whose use `scope` admits. */
group *find_group(program *p, const pipeline *pipe, unsigned index, usage_scope *scope);
/* Binds all of `r` that a shader can read in one go: of a multisampled texture, the one layer. */
group *group_of_whole(program *p, const pipeline *pipe, unsigned index, resource *r);
/* Zero for a group without one. */
uint32_t choose_dynamic_offset(program *p, const group *g);

/* compute.c, render.c and draws.c */

void compute_pass(program *p, recording *r);
object *begin_compute_pass(program *p, recording *r);
void set_compute_state(program *p, recording *r, object *pass, const pipeline *pipe,
                       const group *source, const group *sink);
void dispatch(program *p, object *pass, uint32_t workgroups);
void end_compute_pass(program *p, object *pass);
void render_pass(program *p, recording *r);
target choose_target(program *p);
/* Into one of `pass` and `bundle_encoder`. */
void draw(program *p, const target *t, usage_scope *scope, WGPURenderPassEncoder pass,
          WGPURenderBundleEncoder bundle_encoder);
void execute_bundles(program *p, const target *t, usage_scope *scope, WGPURenderPassEncoder pass);

/* queue.c */

recording *open_encoder(program *p);
recording *finish_encoder(program *p, recording *encoder);
void submit(program *p, recording **commands, unsigned count);
void record_and_submit(program *p);
void record_and_keep(program *p);
void submit_something(program *p);
void wait_for_all(program *p);
void poll_somehow(program *p);
void ask_work_done(program *p);

/* maps.c */

void map_something(program *p);
void unmap_something(program *p);
/* Reads, and perhaps writes, what is mapped; then unmaps. */
void end_mapping(program *p, buffer *b);
void request_map(program *p, buffer *b, WGPUMapMode mode, span range);
/* After a blocking poll, or after the buffer ceased to be mappable. */
void settle_map(program *p, buffer *b, bool status_is_certain);

/* readback.c */

void prepare_readbacks(program *p);
void read_resource(program *p, resource *r);
void read_something(program *p);

/* misuse.c: rejected calls that no flaw leads to. */

void misuse_encoder(program *p);
void misuse_device(program *p);

/* program.c */

/* Sometimes runs another step in the middle of a pass. */
void interlude(program *p);
