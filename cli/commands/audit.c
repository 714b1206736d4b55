#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return print_table(self, tacit_audit(self->arguments[0], self->options, error), error);
}

const command audit_command = {
    .name = "audit",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE LIST",
    .least_arguments = 1,
    .most_arguments = 1,
    .summary = "Check a TAC list against the traffic",
    .details =
        "Gives each TAC that was seen a verdict, the most handsets first: missing, agrees, disagrees,\n"
        "unverified or bogus. A marketing name and a code agree when the list or a catalogue links them,\n"
        "and are otherwise unverified, so import Google Play's list with `tacit catalog` first.\n\n"
        "Examples:\n"
        "  tacit audit --db devices.db tacs.csv\n"
        "  tacit audit --db devices.db tacs.txt --tac-column 1 --model-column 3 --output csv\n",
    .options = "db tac-column model-column brand-column format delimiter header strict",
    .prints_table = true,
    .run = run,
};
