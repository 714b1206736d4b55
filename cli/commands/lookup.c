#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return print_table(self, tacit_lookup(self->arguments, self->argument_count, self->options, error),
                       error);
}

const command lookup_command = {
    .name = "lookup",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE [IMEI|TAC...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Print the answers for some IMEIs or TACs, or for all",
    .details =
        "Prints one row for each, in the order given, with the catalogues' columns. Any spelling will do,\n"
        "and - reads one a line from standard input. Only the TAC is ever printed.\n\n"
        "Examples:\n"
        "  tacit lookup --db devices.db 35-123401-123456-4 86000001\n"
        "  tacit lookup --db devices.db - < imeis.txt\n"
        "  tacit lookup --db devices.db --output csv > devices.csv\n"
        "  tacit lookup --db devices.db 35123401 --add all\n"
        "  tacit lookup --db devices.db --review --output xlsx > review.xlsx\n",
    .options = "db add review strict",
    .prints_table = true,
    .run = run,
};
