#include "cli/view/must.h"

#include "cli/fail.h"

static void (*close_program)(void *userdata);
static void *program;

void ul_before_giving_up(void (*close)(void *userdata), void *userdata)
{
    close_program = close;
    program = userdata;
}

void *ul_must(void *made, const unlost_error *error)
{
    if (made)
        return made;
    if (close_program)
        close_program(program);
    UL_FAIL(EXIT_FAILURE, "%s", error->message);
}
