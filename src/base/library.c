/* What holds for the library as a whole. The build links this file into every program. */
#include <sodium.h>
#include <tacit/core.h>

/* libsodium is thread-safe, and picks its fastest code, only once this has run. It fails only when it cannot
 * take its own lock, which nothing holds while the library loads. */
__attribute__((constructor)) static void start_libsodium(void) {
    int status = sodium_init();
    (void)status;
}

const char *tacit_version(void) {
    return TACIT_VERSION;
}
