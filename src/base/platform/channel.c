#include "base/platform/channel.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* After a failed read or write: waits if the descriptor is one that does not block, and says whether to try again. */
static bool may_retry(int descriptor, short event) {
    if (errno == EAGAIN) poll(&(struct pollfd){descriptor, event, 0}, 1, -1);
    return errno == EAGAIN || errno == EINTR;
}

size_t channel_read(int descriptor, void *data, size_t size) {
    for (;;) {
        ssize_t got = read(descriptor, data, size);
        if (got >= 0 || !may_retry(descriptor, POLLIN)) return got > 0 ? (size_t)got : 0;
    }
}

bool channel_write(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(descriptor, (const char *)data + done, size - done);
        if (put < 0 && !may_retry(descriptor, POLLOUT)) return false;
        if (put > 0) done += (size_t)put;
    }
    return true;
}

bool channel_is_closed(int descriptor) { return poll(&(struct pollfd){descriptor, POLLRDHUP, 0}, 1, 0) > 0; }

void channel_drain(int descriptor, double seconds) {
    enum { PIECE_SIZE = 1 << 16, SILENCE_MILLISECONDS = 500 };
    char dropped[PIECE_SIZE];
    shutdown(descriptor, SHUT_WR);
    for (double deadline = clock_seconds() + seconds; clock_seconds() < deadline;)
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, SILENCE_MILLISECONDS) <= 0 ||
            read(descriptor, dropped, sizeof dropped) <= 0)
            return;
}

int channel_take_standard_output(Error *error) {
    int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0) error_set(error, ERROR_FILE, "Cannot use the standard output: %s.", strerror(errno));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGPIPE, SIG_IGN);
    return descriptor;
}

int channel_standard_input(void) { return STDIN_FILENO; }

void channel_hang_up(int socket) { shutdown(socket, SHUT_RDWR); }

SocketAddress channel_loopback_address(uint16_t port) {
    struct sockaddr_in loopback = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    SocketAddress address;
    static_assert(sizeof address == sizeof loopback);
    memcpy(&address, &loopback, sizeof address);
    return address;
}
