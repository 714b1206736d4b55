#include "command.h"

static bool run(const call *self, tacit_error **error) {
    bool removes = call_flag(self, "remove");
    if (removes == (self->argument_count == 2))
        return tacit_error_set(error, TACIT_MISUSED, "after the TAC, give either a model or --remove");
    return tacit_set(self->arguments[0], removes ? NULL : self->arguments[1], self->options, error);
}

const command set_command = {
    .name = "set",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE TAC [MODEL]",
    .least_arguments = 1,
    .most_arguments = 2,
    .summary = "Give a TAC a manual answer, or remove one",
    .details = "A manual answer outlives later loads and merges. Its status is `manual`.\n\n"
               "Examples:\n"
               "  tacit set --db devices.db 35123401 'QX-200 Pro' --brand Qorex\n"
               "  tacit set --db devices.db 35123401 --remove\n",
    .options = "db brand wait",
    .flags = (const tacit_option_info[]){{"remove", NULL, NULL, "Let the traffic decide again", 0}, {0}},
    .run = run,
};
