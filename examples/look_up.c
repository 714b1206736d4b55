/* Looks IMEIs up as a service would. It links with -ltacit-lookup, or with -ltacit.
 *
 * usage: look_up devices.db IMEI... */
#include <stdio.h>
#include <string.h>
#include <tacit/analysis.h>

int main(int count, char **words) {
    tacit_error *error = NULL;
    tacit_options *options = tacit_options_new();
    tacit_devices *devices = NULL;
    if (count > 1 && tacit_options_set(options, "db", words[1], &error))
        devices = tacit_devices_open(options, &error);
    if (!devices)
        fprintf(stderr, "%s\n", error ? tacit_error_message(error) : "usage: look_up devices.db IMEI...");

    for (int index = 2; devices && index < count; index++) {
        tacit_device found = tacit_devices_lookup(devices, words[index], strlen(words[index]));
        if (found.outcome == TACIT_FOUND)
            printf("%s\t%s\n", found.tac, tacit_devices_get(devices, &found, "name").text);
        else
            puts(found.outcome == TACIT_MALFORMED ? found.problem : "unknown");
    }
    int status = !devices;
    tacit_devices_free(devices);
    tacit_options_free(options);
    tacit_error_free(error);
    return status;
}
