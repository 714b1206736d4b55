#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return tacit_merge(self->arguments, self->argument_count, self->options, error);
}

const command merge_command = {
    .name = "merge",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE [OTHER...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Add other sites' repositories to one",
    .details = "The answers are those of one run over all their logs, in any order. A log that two of them\n"
               "hold counts once. Manual answers come along. With no OTHER, it only works the answers out\n"
               "again, as after an upgrade or with another method.\n\n"
               "Examples:\n"
               "  tacit merge --db all.db north.db south.db\n"
               "  tacit merge --db all.db --stop-words mine.txt\n",
    .options = "db " METHOD_OPTIONS " threads wait",
    .run = run,
};
