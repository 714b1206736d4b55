/* Learns from records that the program holds itself, and prints the answers as `tacit learn` does.
 * Here they come from standard input, as lines of an IMEI, a tab and a User-Agent.
 *
 *     cc learn_from_memory.c $(pkg-config --cflags --libs tacit) -o learn_from_memory
 *     ./learn_from_memory [REPOSITORY] < requests.tsv
 */
#include <stdio.h>
#include <string.h>
#include <tacit/tacit.h>

enum { LONGEST_LINE = 16384 };

static bool add_lines(tacit_learner *learner, tacit_error **error) {
    char line[LONGEST_LINE];
    while (fgets(line, sizeof line, stdin)) {
        size_t imei_size = strcspn(line, "\t\r\n");
        const char *agent = line + imei_size + (line[imei_size] == '\t');
        tacit_record record = {.imei = {line, imei_size}, .user_agent = {agent, strcspn(agent, "\r\n")}};
        if (!tacit_learner_add_records(learner, &record, 1, error))
            return false;
    }
    return true;
}

static void print(const tacit_table *answers) {
    size_t columns = tacit_table_columns(answers);
    for (size_t column = 0; column < columns; column++)
        printf("%s%c", tacit_table_column_name(answers, column), column + 1 < columns ? '\t' : '\n');
    for (size_t row = 0; row < tacit_table_rows(answers); row++)
        for (size_t column = 0; column < columns; column++)
            printf("%s%c", tacit_table_cell(answers, row, column), column + 1 < columns ? '\t' : '\n');
}

int main(int count, char **words) {
    tacit_error *error = NULL;
    tacit_options *options = tacit_options_new();
    tacit_learner *learner = NULL;
    if (count < 2 || tacit_options_set(options, "db", words[1], &error))
        learner = tacit_learner_new(options, &error);
    tacit_table *answers =
        learner && add_lines(learner, &error) ? tacit_learner_finish(learner, &error) : NULL;
    int status = answers ? 0 : TACIT_FAILED;
    if (answers)
        print(answers);
    else
        fprintf(stderr, "%s\n", tacit_error_message(error));
    tacit_table_free(answers);
    tacit_learner_free(learner);
    tacit_options_free(options);
    tacit_error_free(error);
    return status;
}
