#include "command.h"

static bool run(const call *self, tacit_error **error) {
    const char *list = call_flag(self, "from"),
               *model = self->argument_count == 2 ? self->arguments[1] : NULL;
    size_t lists;
    call_flag_values(self, "from", &lists);
    bool removes = call_flag(self, "remove"),
         answers = model || call_flag(self, "name") || call_flag(self, "type");
    if (list ? lists > 1 || self->argument_count || removes || answers || call_flag(self, "brand")
             : !self->argument_count)
        return tacit_error_set(error, TACIT_MISUSED,
                               "give either a TAC with its answer, or one --from FILE alone");
    if (list)
        return tacit_set_from(list, self->options, error);
    if (removes == answers)
        return tacit_error_set(
            error, TACIT_MISUSED,
            "after the TAC, give either a model or --remove; --name and --type need no model");
    return tacit_set(self->arguments[0], model, self->options, error);
}

const command set_command = {
    .name = "set",
    .group = GROUP_REPOSITORY,
    .arguments = "--db FILE [TAC [MODEL]]",
    .most_arguments = 2,
    .summary = "Give TACs manual answers, or remove one",
    .details =
        "A manual answer outlives later loads and merges. With a model, its status is `manual`.\n"
        "--from takes a table with a tac column and any of model, brand, name and type, as one update.\n"
        "Of the list of `lookup --review`, it takes what was edited. One bad row changes nothing.\n\n"
        "Examples:\n"
        "  tacit set --db devices.db 35123401 'QX-200 Pro' --brand Qorex\n"
        "  tacit set --db devices.db 86000001 --type router\n"
        "  tacit set --db devices.db --from review.csv\n"
        "  tacit set --db devices.db 35123401 --remove\n",
    .options = "db brand name type wait",
    .flags = (const tacit_option_info[]){{"from", "FILE", NULL, "Take many answers from this table", 0},
                                         {"remove", NULL, NULL, "Let the traffic decide again", 0},
                                         {0}},
    .run = run,
};
