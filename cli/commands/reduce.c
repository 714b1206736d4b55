#include "command.h"

static bool run(const call *self, tacit_error **error) {
    const char *const standard_input[] = {"-"};
    return tacit_reduce(self->argument_count ? self->arguments : standard_input, MAX(1, self->argument_count),
                        self->options, write_output, NULL, error);
}

const command reduce_command = {
    .name = "reduce",
    .group = GROUP_ENGINES,
    .arguments = "[INPUT...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Merge sorted partial results, as a Hadoop or Spark reducer or combiner",
    .details =
        "Reads the lines of `tacit map` from files or standard input, and merges neighbours that have the\n"
        "same key, one key at a time. Unsorted lines merge less, and still give the same answers.\n"
        "The joins, --step filter and --step coefficient, need lines sorted by bytes.\n\n"
        "Examples:\n"
        "  LC_ALL=C sort *.partial | tacit reduce > week.partial\n"
        "  LC_ALL=C sort tacs words | tacit reduce --step filter > pairs\n",
    .options = "step candidates",
    .run = run,
};
