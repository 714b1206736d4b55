#include "command.h"

static bool run(const call *self, tacit_error **error) {
    const char *const standard_input[] = {"-"};
    return tacit_map(self->argument_count ? self->arguments : standard_input, MAX(1, self->argument_count),
                     self->options, write_output, NULL, error);
}

const command map_command = {
    .name = "map",
    .group = GROUP_ENGINES,
    .arguments = "[INPUT...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Count logs into a partial result, as a Hadoop or Spark mapper",
    .details =
        "Reads what `tacit learn` reads, or standard input, and writes key<TAB>value lines, combined in\n"
        "memory. `tacit reduce` merges them, and `tacit learn --format partial` gives the answers.\n"
        "tacit-hadoop and tacit-spark run these steps on a cluster. --step takes extract, count-tacs\n"
        "or count-keywords, from the paper's chain, or assign, for a pass of K-means.\n\n"
        "Examples:\n"
        "  tacit map monday.tsv > monday.partial\n"
        "  tacit map --head day.tsv < later-piece-of-day.tsv\n"
        "  tacit map logs/ | LC_ALL=C sort | tacit reduce | tacit learn - --format partial\n",
    .options = "head step stop-words memory " EVIDENCE_OPTIONS " " LOG_OPTIONS,
    .run = run,
};
