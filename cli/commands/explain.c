#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return tacit_explain(self->arguments[0], self->options, write_output, NULL, error);
}

const command explain_command = {
    .name = "explain",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE TAC",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Show why a TAC has its answer",
    .details = "Prints the answer, the candidates with their handsets, Jaccard coefficients and slots, and\n"
               "sample agents. An IMEI in any spelling will do for the TAC.\n\n"
               "Examples:\n"
               "  tacit explain --db devices.db 35123401\n",
    .options = "db threads memory",
    .run = run,
};
