#include "command.h"

static bool run(const call *self, tacit_error **error) {
    size_t count;
    const char *const *names = call_flag_values(self, "remove", &count);
    return print_table(self, tacit_loads(names, count, self->options, error), error);
}

const command loads_command = {
    .name = "loads",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE",
    .summary = "List a repository's loads, take one out, or drop the old ones",
    .details =
        "A load is a file, the inputs of one --load-id, or a day of a stream. After --remove, the\n"
        "repository answers as if it never had the load. --before frees the space of old loads, and a\n"
        "TAC with no evidence left keeps its last answer, with 0 records. Both list what is left.\n\n"
        "Examples:\n"
        "  tacit loads --db devices.db\n"
        "  tacit loads --db devices.db --remove monday.tsv.gz\n"
        "  tacit loads --db devices.db --before 2026-01-01\n",
    .options = "db before memory threads wait",
    .flags =
        (const tacit_option_info[]){{"remove", "NAME", NULL, "Take out the load with this name, or #ID", 0},
                                    {0}},
    .prints_table = true,
    .run = run,
};
