/* Pipes and sockets, as a server needs them. */
#ifndef BASE_PLATFORM_CHANNEL_H
#define BASE_PLATFORM_CHANNEL_H

#include "base/error.h"

#include <stdint.h>

/* Gives 0 at the end of the input, or if it fails. */
size_t channel_read(int descriptor, void *data, size_t size);
bool channel_write(int descriptor, const void *data, size_t size);
/* Whether the other end has been closed. */
bool channel_is_closed(int descriptor);
/* Reads and drops what a socket's other end still sends, until it stops or the time is up. Closing a socket with unread
 * input resets it, and the other end may then lose what it was sent. */
void channel_drain(int descriptor, double seconds);
/* Gives a descriptor for the standard output, and sends all that anything else prints there to the standard error.
 * Writing to a closed pipe then fails, and does not end the process. */
int channel_take_standard_output(Error *error);

int channel_standard_input(void);

/* Ends both directions of a socket, which wakes a thread that waits on it. It stays open. */
void channel_hang_up(int socket);

/* Holds the system's address of an IPv4 socket. */
typedef struct {
    uint32_t words[4];
} SocketAddress;
SocketAddress channel_loopback_address(uint16_t port);

#endif
