/* Prints what a repository knows of each IMEI.
 *
 *     cc examples/lookup.c -Iinclude -Lbuild -ltacit -Wl,-rpath,build -o lookup
 *     ./lookup devices.db 35-123401-123456-4
 */
#include <stdio.h>
#include <string.h>
#include <tacit/tacit.h>

static void print_device(const tacit_devices *devices, const tacit_device *found) {
    const char *name;
    for (size_t field = 0; (name = tacit_devices_field_name(devices, field)); field++) {
        tacit_value value = tacit_devices_get(devices, found, name);
        if (value.type != TACIT_NULL)
            printf("%s: %s\n", name, value.text);
    }
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("usage: lookup REPOSITORY IMEI...\n", stderr);
        return 2;
    }
    tacit_error *error = NULL;
    tacit_options *options = tacit_options_new();
    tacit_devices *devices =
        tacit_options_set(options, "db", arguments[1], &error) ? tacit_devices_open(options, &error) : NULL;
    tacit_options_free(options);
    if (!devices) {
        fprintf(stderr, "%s\n", tacit_error_message(error));
        tacit_error_free(error);
        return 1;
    }

    /* From here on, any number of threads could share `devices`. */
    for (int index = 2; index < count; index++) {
        tacit_device found = tacit_devices_lookup(devices, arguments[index], strlen(arguments[index]));
        if (found.outcome == TACIT_FOUND)
            print_device(devices, &found);
        else
            puts("not in the repository");
    }
    tacit_devices_free(devices);
    return 0;
}
