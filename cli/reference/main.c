/* usage: write-reference TEMPLATES FOLDER
 * Run by the build. Fills FOLDER with files as they lie under PREFIX/share. */
#include "reference.h"

#include <stdio.h>

/* Empties the text. */
static bool save(GString *text, const char *root, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(root, name, NULL), *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    bool ok = g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
    g_string_truncate(text, 0);
    return ok;
}

static bool save_manual(const char *root, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const command *const *each = commands; *each; each++) {
        g_autofree char *name = g_strdup_printf("man/man1/tacit-%s.1", (*each)->name);
        write_command_page(text, *each);
        if (!save(text, root, name, error))
            return false;
    }
    write_overview_page(text);
    return save(text, root, "man/man1/tacit.1", error);
}

static bool save_completion(const char *templates, const char *template_name, void (*write_tables)(GString *),
                            const char *root, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(templates, template_name, NULL), *script = NULL;
    if (!g_file_get_contents(path, &script, NULL, error))
        return false;
    g_autoptr(GString) text = g_string_new(script), tables = g_string_new(NULL);
    write_tables(tables);
    g_string_replace(text, "# @TABLES@\n", tables->str, 1);
    return save(text, root, name, error);
}

int main(int count, char **words) {
    g_autoptr(GError) error = NULL;
    if (count == 3 && save_manual(words[2], &error) &&
        save_completion(words[1], "completion.bash", write_bash_tables, words[2],
                        "bash-completion/completions/tacit", &error) &&
        save_completion(words[1], "completion.zsh", write_zsh_tables, words[2], "zsh/site-functions/_tacit",
                        &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "usage: write-reference TEMPLATES FOLDER");
    return 1;
}
