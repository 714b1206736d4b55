#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return print_table(self, tacit_changes(self->options, error), error);
}

const command changes_command = {
    .name = "changes",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE",
    .summary = "List the TACs that the last update added or gave another answer",
    .details = "An update is one run of learn, merge, set or watch. A run that adds nothing is none.\n\n"
               "Examples:\n"
               "  tacit changes --db devices.db\n"
               "  tacit changes --db devices.db --since 2026-01-05\n"
               "  tacit changes --db devices.db --updates 7 --output csv\n",
    .options = "db updates since",
    .prints_table = true,
    .run = run,
};
