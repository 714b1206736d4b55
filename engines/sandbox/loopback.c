/* Preloaded into the sandbox's JVMs. MapReduce's job master and shuffle service listen on every address, and
 * no setting changes that, so this moves such a socket to 127.0.0.1. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int descriptor, __CONST_SOCKADDR_ARG address, socklen_t size) {
    const struct sockaddr_in *wanted = address.__sockaddr_in__;
    if (size < sizeof *wanted || wanted->sin_family != AF_INET || wanted->sin_addr.s_addr != INADDR_ANY)
        return (int)syscall(SYS_bind, descriptor, wanted, size);
    struct sockaddr_in local = *wanted;
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, descriptor, &local, sizeof local);
}
