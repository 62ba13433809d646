/* A small compute program, written as one for Dawn is: it waits on futures, and never polls. */
#pragma once

#include <pthread.h>
#include <unlost/unlost.h>

#include "support/test.h"

#define TEXT(text) ((WGPUStringView){(text), WGPU_STRLEN})

typedef struct heard {
    unsigned calls;
    int status;
    pthread_t thread;
    void *handle;
    char message[512];
} heard;

typedef struct program {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
    WGPUShaderModule module;
    WGPUComputePipeline pipeline;
    WGPUBindGroup group;
    WGPUBuffer cells, result;
    unsigned steps;
    heard lost, error;
} program;

void hear(heard *self, int status, void *handle, WGPUStringView message);
WGPUInstance new_instance(void);
WGPUFuture request_adapter(WGPUInstance instance, WGPUCallbackMode mode, heard *answer);
WGPUWaitStatus wait_for(WGPUInstance instance, WGPUFuture future, uint64_t nanoseconds);

/* `chain` goes into the device's descriptor. */
void program_open(program *self, WGPUChainedStruct *chain);
void program_step(program *self);
WGPUFuture program_map(program *self, WGPUCallbackMode mode, heard *answer);
/* Against what the host works out. The result is then unmapped. */
void program_check_mapped(program *self);
void program_check(program *self);
void program_close(program *self);
