/* Adds logs to a repository, prints each TAC's model, and writes the report.
 *
 *     cc learn_and_report.c $(pkg-config --cflags --libs tacit) -o learn_and_report
 *     ./learn_and_report devices.db devices.html monday.tsv tuesday.tsv.gz
 */
#include <stdio.h>
#include <tacit/tacit.h>

enum { TAC_COLUMN, MODEL_COLUMN };

int main(int count, char **words) {
    if (count < 4) {
        fprintf(stderr, "usage: %s REPOSITORY REPORT LOG...\n", words[0]);
        return TACIT_MISUSED;
    }
    tacit_error *error = NULL;
    tacit_options *options = tacit_options_new();
    tacit_table *answers = NULL;
    if (tacit_options_set(options, "db", words[1], &error) &&
        tacit_options_set(options, "report", words[2], &error))
        answers = tacit_learn((const char *const *)words + 3, (size_t)count - 3, options, &error);
    for (size_t row = 0; answers && row < tacit_table_rows(answers); row++)
        printf("%s\t%s\n", tacit_table_cell(answers, row, TAC_COLUMN),
               tacit_table_cell(answers, row, MODEL_COLUMN));
    bool ok = answers && tacit_report(options, NULL, NULL, &error);
    if (!ok)
        fprintf(stderr, "%s\n", tacit_error_message(error));
    tacit_table_free(answers);
    tacit_options_free(options);
    tacit_error_free(error);
    return ok ? 0 : TACIT_FAILED;
}
