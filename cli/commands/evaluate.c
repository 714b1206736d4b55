#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return print_table(self, tacit_evaluate(self->arguments[0], self->arguments[1], self->options, error),
                       error);
}

const command evaluate_command = {
    .name = "evaluate",
    .group = GROUP_REPOSITORY,
    .arguments = "ANSWERS TRUTH",
    .least_arguments = 2,
    .most_arguments = 2,
    .summary = "Score answers against your own list of models",
    .details =
        "ANSWERS is what `tacit learn` or `tacit lookup` printed. TRUTH has a TAC or IMEI column and a "
        "model\n"
        "column; an empty model means that the right answer is none. A name is right whatever its case,\n"
        "punctuation and leading brand. Optional columns of TRUTH: brand; names (others, with | between);\n"
        "kind (a figure for each); records; evidence (0 where the traffic never shows the model).\n\n"
        "Figures: head (the busiest TACs, with 90% of records), all, records (all, weighted by records),\n"
        "precision (of the answers given), silent (of the TACs with no model), and each band of "
        "confidence.\n\n"
        "Examples:\n"
        "  tacit learn day.tsv | tacit evaluate - checked.csv\n"
        "  tacit evaluate models.tsv checked.csv --misses\n",
    .options = "misses tac-column model-column brand-column strict",
    .prints_table = true,
    .run = run,
};
