#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return print_table(
        self, tacit_catalog(self->argument_count ? self->arguments[0] : NULL, self->options, error), error);
}

const command catalog_command = {
    .name = "catalog",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE [LIST]",
    .most_arguments = 1,
    .summary = "Import marketing names and capabilities, by model or by TAC",
    .details =
        "LIST is Google Play's supported_devices.csv, a file in the GSMA layout, or any table with a header\n"
        "and a TAC or model column. Its other columns then appear in lookup, enrich and usage. A list\n"
        "with the name and columns of an earlier one replaces it. Prints the repository's catalogues.\n\n"
        "Examples:\n"
        "  tacit catalog --db devices.db supported_devices.csv\n"
        "  tacit catalog --db devices.db prices.csv --model-column Article\n"
        "  tacit catalog --db devices.db --remove prices.csv\n",
    .options = "db tac-column model-column brand-column remove format delimiter header strict wait",
    .prints_table = true,
    .run = run,
};
