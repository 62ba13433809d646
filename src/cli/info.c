/* unlost info and unlost layer. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/backend.h"
#include "cli/commands.h"
#include "cli/fail.h"
#include "common/presence.h"

int ul_info(const ul_options *options)
{
    const char *backend = options->settings.backend;
    const int abi = backend ? ul_library_at(backend).abi : UL_MAIN_ABI;
    printf("unlost   %s\nlayer    %s\n", UL_VERSION, ul_layer_path(abi).text);
    fflush(stdout);

    /* The rest takes WebGPU calls, and so a program for each ABI. */
    const ul_path probe =
        ul_path_format("%s/unlost/probe-%s", ul_lib_folder().text, ul_abi_name(abi));
    execl(probe.text, probe.text, (char *)NULL);
    UL_FAIL(UL_EXIT_SETUP, "cannot run %s: %s", probe.text, strerror(errno));
}

int ul_layer(const ul_options *options)
{
    ul_library library;
    ul_path layer = ul_path_format("%s", options->operands[0]);
    ul_phrase fault;
    if (ul_library_open(options->operands[0], &library, &fault) &&
        (library.is_layer || ul_find_layer(library.abi, &layer, &fault))) {
        puts(layer.text);
        return EXIT_SUCCESS;
    }
    /* Python's hook goes on unprotected, and the command around it would have to guess why. */
    ul_shared_report *report = ul_report_attach();
    if (report && !atomic_exchange(&report->explained, true))
        snprintf(report->refusal, sizeof report->refusal, "%s", fault.text);
    UL_FAIL(UL_EXIT_SETUP, "%s", fault.text);
}
